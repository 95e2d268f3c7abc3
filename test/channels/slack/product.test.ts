import { describe, expect, it } from "vitest";
import { contentOf } from "../../../channels/slack/content.ts";
import { systemClock } from "../../../core/util/clock.ts";
import { loadSettings } from "../../../src/config.ts";
import { ALERT_SECRET, alert, alertmanagerBody, alertSourceToml } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom } from "../../support/dutyroom.ts";
import { untilConnected } from "../../support/platforms.ts";
import { eventually, need, outgoing } from "../contract/rig.ts";
import { startSlackHttpEmulator, startSlackSocketEmulator } from "./emulator.ts";
import { attachmentsSchema } from "./messages.ts";

describe("slack through the whole product", { timeout: 60_000 }, () => {
  it.each([
    ["socket", startSlackSocketEmulator],
    ["http", startSlackHttpEmulator],
  ])("posts an alert, answers in its thread and obeys a button, in %s mode", async (_mode, startEmulator) => {
    const slack = await startEmulator(systemClock);
    tidyAfterTest(slack.server.stop);
    const [[chat], [user]] = [slack.groups, slack.users];
    const env: Record<string, string> = {};
    const keys = Object.entries(slack.settings).map(([key, value]) => {
      if (!slack.secrets.includes(String(value))) return `${key} = "${value}"`;
      env[key.toUpperCase()] = String(value);
      return `${key}_env = "${key.toUpperCase()}"`;
    });
    const room = await startDutyroom({
      env,
      script: ({ lastUserText }) => (lastUserText.includes("how bad") ? "Quite bad." : "Looking."),
      toml: `[channels.slack]\n${keys.join("\n")}\ndefault_role = "operator"\n${alertSourceToml([`slack:${chat}`])}`,
    });
    slack.useCallback?.(`${room.app.url}/channels/slack`);
    await untilConnected(room);

    await room.post("/alerts/am", alertmanagerBody(alert("DiskFull")), ALERT_SECRET);
    const shown = (words: string) =>
      eventually(() =>
        need(
          slack.posts.find(({ text }) => text.includes(words)),
          words,
        ),
      );
    const card = await shown("DiskFull");
    // The thread is known to be ours only once the receipt is stored.
    await room.settle();

    await slack.say?.({ chat, user, thread: card.ref, text: "how bad is it?" });
    expect(await shown("Quite bad.")).toMatchObject({ thread: card.ref });

    const { workspace } = slack;
    const content = contentOf(
      outgoing("", { card: { title: "Who?", actions: [{ label: "Me", command: "/whoami" }] } }),
    );
    const attachments = attachmentsSchema.parse(content.attachments);
    const { message } = workspace.add({ ...content, attachments, channel: chat, user: workspace.bot.id });
    await slack.press?.({ ...card, ref: message.ts }, "Me", user);
    expect(await shown(`slack:${user}`)).toMatchObject({ chat });
    expect(slack.server.errors).toEqual([]);
  });

  it.each([
    ['bot_token = "xoxb-123456"', /app_token.*App-Level Tokens/],
    ['bot_token = "xoxb-123456"\nmode = "http"', /signing_secret.*App Credentials/],
    ['bot_token = "xapp-123456"\napp_token = "xoxb-123456"', /bot_token.*starts with xoxb-/],
  ])("says what to mend in %j", async (keys, remedy) => {
    const { writeConfig, env } = await install({ toml: `[channels.slack]\ntype = "slack"\n${keys}` });
    await expect(loadSettings(writeConfig(), env)).rejects.toThrow(remedy);
  });
});
