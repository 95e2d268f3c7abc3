import { describe, expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { loadSettings } from "../../../src/config.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom } from "../../support/dutyroom.ts";
import { eventually } from "../contract/rig.ts";
import { startSmartRobotEmulator } from "./smart-robot-emulator.ts";

async function load(keys: string, env = {}) {
  const { writeConfig } = await install({ toml: `[channels.wx]\ntype = "wecom"\n${keys}` });
  return loadSettings(writeConfig(), env);
}

describe("wecom in the whole product", { timeout: 60_000 }, () => {
  it("answers a command in a group, with the secret taken from the environment", async () => {
    const wecom = await startSmartRobotEmulator(systemClock);
    tidyAfterTest(wecom.server.stop);
    const { bot_id, secret, ws_url } = wecom.settings;
    await startDutyroom({
      env: { WECOM_SECRET: String(secret) },
      toml: `[channels.wx]
        type = "wecom"
        default_role = "viewer"
        bot_id = "${bot_id}"
        secret_env = "WECOM_SECRET"
        ws_url = "${ws_url}"`,
    });
    const [chat] = wecom.groups;
    // What is said before the robot has subscribed is lost.
    await eventually(async () => {
      await wecom.say?.({ chat, user: "zhangsan", text: "/whoami", mention: true });
      expect(wecom.posts[0]).toMatchObject({ chat, text: expect.stringContaining("zhangsan") });
    }, 250);
  });

  it.each([
    ['bot_id = "aib1"', /secret.*secret_env/s],
    ['secret = "a-secret-value"', /bot_id.*Copy the Bot ID/s],
    ['mode = "group_robot"', /webhook_url.*webhook_url_env/s],
  ])("says what is missing beside %s", async (keys, remedy) => {
    await expect(load(keys)).rejects.toThrow(remedy);
  });

  it("takes a group robot's address from the environment, as a secret", async () => {
    const HOOK = "http://127.0.0.1/cgi-bin/webhook/send?key=abc";
    const { config, secrets } = await load('mode = "group_robot"\nwebhook_url_env = "HOOK"', { HOOK });
    expect(config.channels.wx).toMatchObject({ webhook_url: HOOK });
    expect(secrets).toContain(HOOK);
  });

  it("switches the channel off when its secret's variable is not set", async () => {
    const { disabled } = await load('bot_id = "aib1"\nsecret_env = "WECOM_SECRET"');
    expect(disabled).toMatchObject([{ section: "channels" }]);
  });
});
