import { describe, expect, it, onTestFinished } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import { systemClock } from "../../../core/util/clock.ts";
import { loadSettings } from "../../../src/config.ts";
import { install, startDutyroom } from "../../support/dutyroom.ts";
import { untilConnected } from "../../support/platforms.ts";
import { eventually } from "../contract/rig.ts";
import { startFeishuEmulator } from "./emulator.ts";

const table = (keys: object) =>
  ["[channels.fs]", ...Object.entries(keys).map(([key, value]) => `${key} = "${value}"`)].join("\n");

describe("Dutyroom on Feishu", { timeout: 60_000 }, () => {
  it.each(["long_connection", "http"] as const)("answers a command in %s mode", async (mode) => {
    const feishu = await startFeishuEmulator(systemClock, mode);
    onTestFinished(feishu.server.stop);
    const { app_secret, ...keys } = feishu.settings;
    const room = await startDutyroom({
      toml: table({ ...keys, app_secret_env: "FEISHU_SECRET", default_role: "viewer" }),
      env: { FEISHU_SECRET: app_secret },
    });
    feishu.useCallback(`${room.app.url}/channels/fs`);
    await untilConnected(room);

    const { ref } = await feishu.say({ chat: feishu.groups[0], user: feishu.users[0], text: "/help", mention: true });
    await eventually(() =>
      expect(feishu.posts).toMatchObject([{ replyTo: ref, text: expect.stringMatching("/status") }]),
    );
  });

  it("answers voice, video and forwards by saying that it cannot read them", async () => {
    const feishu = await startFeishuEmulator(systemClock);
    onTestFinished(feishu.server.stop);
    const toml = table({ ...feishu.settings, default_role: "viewer" });
    const room = await startDutyroom({ toml, script: ({ lastUserText }) => lastUserText });
    await untilConnected(room);

    const [user] = feishu.users;
    for (const message_type of ["audio", "media", "interactive", "merge_forward"]) {
      const said = { chat: directChat(user), user, text: "" };
      const { ref, event } = feishu.tenant.messageEvent(said, { message_type, content: "{}" });
      feishu.deliver(event);
      await eventually(() =>
        expect(feishu.posts.find(({ replyTo }) => replyTo === ref)?.text).toMatch(/could not be read.*as text/),
      );
    }
  });

  it("says at start-up what its settings lack", async () => {
    const keys = { type: "feishu", mode: "http", api_url: "http://127.0.0.1", app_secret: "app-secret" };
    const load = async (more: object) => {
      const { writeConfig, env } = await install({ toml: table({ ...keys, ...more }), env: { TOKEN: "from-env" } });
      return loadSettings(writeConfig(), env);
    };
    const app_id = "cli_0123456789abcdef";
    await expect(load({ app_id: "cli_short", verification_token: "token" })).rejects.toThrow(/app_id.*16 hex digits/s);
    await expect(load({ app_id })).rejects.toThrow(/verification_token.*Encryption Strategy/s);
    const { config } = await load({ app_id, verification_token_env: "TOKEN" });
    expect(config.channels.fs).toMatchObject({ verification_token: "from-env" });
  });
});
