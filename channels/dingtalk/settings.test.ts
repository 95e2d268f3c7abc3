import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { tablesOf } from "../../core/config/fields.ts";
import { loadConfig } from "../../core/config/load.ts";
import { tempDir } from "../../test/support/cleanup.ts";
import { channelSchema } from "../registry.ts";

const ROBOT = 'mode = "group_robot"\nwebhook_url = "https://example.com/"\nsecret = "SEC1"';

function load(keys: string, env = {}) {
  const folder = tempDir();
  const file = join(folder, "config.toml");
  writeFileSync(file, `[channels.ding]\ntype = "dingtalk"\n${keys}`);
  return loadConfig(z.strictObject({ channels: tablesOf(channelSchema) }), { file, env, cwd: folder, home: folder });
}

it("listens by Stream unless told otherwise, and takes its secret from a variable", async () => {
  const { config, secrets } = await load('client_id = "dingabc"\nclient_secret_env = "DING"', { DING: "hush-hush" });
  expect(config.channels.ding).toMatchObject({ mode: "stream", client_secret: "hush-hush" });
  expect(secrets).toEqual(["hush-hush"]);
});

it("is switched off, and not refused, while a variable is unset", async () => {
  const { disabled } = await load('mode = "group_robot"\nwebhook_url_env = "HOOK"\nsecret_env = "SECRET"');
  expect(disabled).toMatchObject([{ id: "ding", reason: expect.stringContaining("HOOK") }]);
});

it("rings in every way as an app, and in none as a group robot", async () => {
  const urgentOf = async (keys: string) => (await load(keys)).config.channels.ding.urgent;
  const app = 'client_id = "dingabc"\nclient_secret = "hush-hush"';
  expect([await urgentOf(app), await urgentOf(`${app}\nurgent = []`), await urgentOf(ROBOT)]).toEqual([
    ["push", "sms", "call"],
    [],
    [],
  ]);
});

it.each([
  [`${ROBOT}\nurgent = ["call"]`, /urgent: needs an app/],
  ['client_id = "dingabc"', /client_secret: is required in stream mode.*Credentials page/],
  ['mode = "group_robot"\nwebhook_url = "https://example.com/"', /secret: is required in group_robot mode.*signing/],
  ['webhook_url = "https://example.com/"\nsecret = "SEC1"', /webhook_url: is not used in stream mode.*change mode/],
])("says what to do about %j", async (keys, remedy) => {
  await expect(load(keys)).rejects.toThrow(remedy);
});
