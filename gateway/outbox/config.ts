import { z } from "zod";
import { duration, text } from "../../core/config/fields.ts";

export const outboxSections = {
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

export type OutboxConfig = z.output<z.ZodObject<typeof outboxSections>>;

export type SendSettings = OutboxConfig["delivery"] & { publicUrl?: string };
