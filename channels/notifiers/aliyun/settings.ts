import { z } from "zod";
import { baseUrl, secret, text } from "../../../core/config/fields.ts";
import { httpKeys } from "../kit/service.ts";

const sms = z.strictObject({
  sign_name: text.describe("The approved signature"),
  template: text.describe("A notification template with the variable title"),
  reply_template: text.optional().describe("One with title and reply, used where a reply can acknowledge"),
  code_template: text.optional().describe("A verification template with the variable code"),
  api_url: baseUrl.default("https://dysmsapi.aliyuncs.com").describe("The SMS API's address"),
});

const call = z
  .strictObject({
    template: text.describe("A text-to-speech template with the variable title"),
    from: text.optional().describe("A number that the account has bought; default: the shared pool"),
    key_template: text.optional().describe("One with title that asks for the key 1, used where a key can acknowledge"),
    acknowledged_template: text.optional().describe("One without variables, played after the key"),
    api_url: baseUrl.default("https://dyvmsapi.aliyuncs.com").describe("The voice API's address"),
  })
  .refine(({ key_template, acknowledged_template, from }) => !key_template || (acknowledged_template && from), {
    path: ["key_template"],
    error: "needs acknowledged_template and from beside it",
  });

export const aliyunSettings = z
  .strictObject({
    type: z.literal("aliyun"),
    ...httpKeys,
    access_key_id: text.describe("The AccessKey ID of a RAM user"),
    access_key_secret: secret(text).describe("Its AccessKey secret"),
    callback_secret: secret(
      text.regex(/^[\w-]{24,}$/, "must be 24 or more letters and digits; run `openssl rand -hex 16`"),
    )
      .optional()
      .describe("Proves callbacks, which Alibaba Cloud does not sign; their URL ends in ?secret= and this"),
    sms: sms.optional(),
    call: call.optional(),
  })
  .refine(({ sms, call }) => sms || call, { path: ["sms"], error: "is needed unless `call` is set" })
  .refine(({ sms, call, callback_secret }) => callback_secret || !(sms?.reply_template || call?.key_template), {
    path: ["callback_secret"],
    error: "is needed for replies and keys to arrive; run `openssl rand -hex 16`",
  });

export type AliyunSettings = z.output<typeof aliyunSettings>;
