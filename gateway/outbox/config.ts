import { z } from "zod";
import { duration, platformId, tablesOf, text } from "../../core/config/fields.ts";
import { patternText } from "../../core/util/pattern.ts";

export const gatewaySections = {
  routes: tablesOf(
    z.strictObject({
      agent: text.describe("The agent that answers when every other key matches"),
      channel: text.optional().describe("Default: any"),
      chat: platformId.optional().describe("Default: any"),
      pattern: patternText.optional().describe("An RE2 pattern, matched ignoring case"),
    }),
  ),
  delivery: z
    .strictObject({
      timeout: duration.prefault("15s").describe("How long one send may take"),
      notify: z
        .array(text)
        .optional()
        .describe("Targets told when a page is late or lost, or a quota runs low; default: every admin"),
      max_attachment_bytes: z
        .int()
        .positive()
        .default(10 * 1024 * 1024)
        .describe("The largest attachment, from a chat or the API"),
      give_up_after: duration
        .prefault("6h")
        .describe("How long a message is retried before it is kept as failed. An incident's page has no limit"),
    })
    .prefault({}),
};

export type GatewayConfig = z.output<z.ZodObject<typeof gatewaySections>>;
