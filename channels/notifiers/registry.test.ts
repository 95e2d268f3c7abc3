import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { tablesOf } from "../../core/config/fields.ts";
import { loadConfig } from "../../core/config/load.ts";
import { tempDir } from "../../test/support/cleanup.ts";
import { notifierSchema, traitsOf } from "./registry.ts";

const SMTP = 'type = "smtp"\nhost = "mail.example.com"\nfrom = "oncall@example.com"';
const ALIYUN = 'type = "aliyun"\naccess_key_id = "LTAI"\naccess_key_secret_env = "SECRET"';
const TWILIO = `type = "twilio"\naccount_sid = "AC${"0".repeat(32)}"\nauth_token_env = "SECRET"`;

function load(keys: string, env: Record<string, string> = { SECRET: "hush-hush" }) {
  const folder = tempDir();
  const file = join(folder, "config.toml");
  writeFileSync(file, `[notifiers.main]\n${keys}`);
  return loadConfig(z.strictObject({ notifiers: tablesOf(notifierSchema) }), { file, env, cwd: folder, home: folder });
}

it.each([
  [`${TWILIO}\nfrom = "+15555550199"`, ["sms", "call"]],
  [`${ALIYUN}\ncall = { template = "TTS_1" }`, ["call"]],
  [`${SMTP}\nusername = "a"\npassword_env = "SECRET"`, ["email"]],
  ['type = "ntfy"\nurl = "https://ntfy.example.com"\ntoken_env = "SECRET"', ["push"]],
  ['type = "pushover"\ntoken_env = "SECRET"', ["push"]],
  ['type = "bark"\nusername = "a"\npassword_env = "SECRET"', ["push"]],
])("takes the secret of %j from a variable, and is switched off while that is unset", async (keys, ways) => {
  const { config, secrets } = await load(keys);
  expect([traitsOf(config.notifiers.main).ways, secrets]).toEqual([ways, ["hush-hush"]]);
  expect((await load(keys, {})).disabled).toMatchObject([{ id: "main" }]);
});

it.each([
  [`${TWILIO}\nfrom = "555 0199"`, /from: must be a number with its country code/],
  [ALIYUN, /sms: is needed unless `call` is set/],
  [`${ALIYUN}\ncall = { template = "a", key_template = "b" }`, /key_template: needs acknowledged_template and from/],
  [`${ALIYUN}\nsms = { sign_name = "a", template = "b", reply_template = "c" }`, /callback_secret: is needed/],
  [`${SMTP}\ntls = "none"\nusername = "a"\npassword = "b"`, /tls: .*password in the clear/],
  [`${SMTP}\nusername = "a"`, /password: is needed beside username/],
  [SMTP.replace(".com", ".com:587"), /host: must be a host name, without a scheme or a port/],
  ['type = "pushover"\ntoken = "a"\nrepeat_every = "5s"', /repeat_every: must be 30s or more/],
])("says what to do about %j", async (keys, remedy) => {
  await expect(load(keys)).rejects.toThrow(remedy);
});
