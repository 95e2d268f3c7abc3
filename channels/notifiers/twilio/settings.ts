import { z } from "zod";
import { baseUrl, secret, text } from "../../../core/config/fields.ts";
import { httpKeys, PHONE_NUMBER } from "../kit/service.ts";

export const NUMBER_FORM = "a number with its country code and no spaces, such as +15555550100";

export const twilioSettings = z.strictObject({
  type: z.literal("twilio"),
  ...httpKeys,
  account_sid: text.regex(/^AC[\da-f]{32}$/i, "must be AC and 32 hex digits").describe("From Twilio's console"),
  auth_token: secret(text).describe("Signs in, and proves Twilio's callbacks"),
  from: text.regex(PHONE_NUMBER, `must be ${NUMBER_FORM}`).describe("The account's number that calls and sends"),
  ways: z
    .array(z.enum(["sms", "call"]))
    .min(1)
    .default(["sms", "call"])
    .describe("What that number can do"),
  api_url: baseUrl.default("https://api.twilio.com").describe("Another region's address"),
});

export type TwilioSettings = z.output<typeof twilioSettings>;
