import { describe, expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { eventually } from "../contract/rig.ts";
import { telegramEmulator } from "./emulator.ts";

async function startTelegram() {
  const telegram = await telegramEmulator("polling")(systemClock);
  tidyAfterTest(telegram.server.stop);
  const toml = `[channels.tg]
type = "telegram"
api_url = "${telegram.settings.api_url}"
token_env = "TG_TOKEN"
default_role = "viewer"
`;
  return { telegram, toml, env: { TG_TOKEN: String(telegram.settings.token) } };
}

describe("Dutyroom on Telegram", { timeout: 60_000 }, () => {
  it("answers a command that names it, and not one that names another bot", async () => {
    const { telegram, toml, env } = await startTelegram();
    const dutyroom = await startDutyroom({ toml, env });
    const [chat, user] = [telegram.groups[0], telegram.users[0]];
    await telegram.say?.({ chat, user, text: "/help@other_bot" });
    const asked = await telegram.say?.({ chat, user, text: "/whoami@Duty_bot" });
    await eventually(() => expect(telegram.posts).not.toEqual([]));
    await dutyroom.settle();
    expect(telegram.posts).toMatchObject([{ chat, replyTo: asked?.ref, text: expect.stringContaining(user) }]);
  });

  it("refuses webhook mode until it has a secret, which may come from the environment", async () => {
    const { toml, env } = await startTelegram();
    const webhook = `${toml}mode = "webhook"\n`;
    await expect(startDutyroom({ toml: webhook, env })).rejects.toThrow(/secret_token.*openssl rand/);

    const { post } = await startDutyroom({
      toml: `${webhook}secret_token_env = "TG_SECRET"`,
      env: { ...env, TG_SECRET: "0123456789abcdef" },
    });
    expect((await post("/channels/tg", { update_id: 1 }, "")).status).toBe(401);
  });
});
