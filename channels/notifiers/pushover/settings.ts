import { z } from "zod";
import { baseUrl, duration, secret, text } from "../../../core/config/fields.ts";
import { HOUR_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { httpKeys } from "../kit/service.ts";

export const pushoverSettings = z.strictObject({
  type: z.literal("pushover"),
  ...httpKeys,
  token: secret(text).describe("The application's API token"),
  repeat_every: duration
    .refine((ms) => ms >= 30 * SECOND_MS, "must be 30s or more")
    .prefault("1m")
    .describe("How often a critical page sounds again"),
  repeat_for: duration
    .refine((ms) => ms <= 3 * HOUR_MS, "must be 3h or less")
    .prefault("10m")
    .describe("How long it does so, unless it is acknowledged"),
  sound: text.optional().describe("The sound of a critical page; default: the person's own"),
  api_url: baseUrl.default("https://api.pushover.net").describe("The API's address"),
});

export type PushoverSettings = z.output<typeof pushoverSettings>;
