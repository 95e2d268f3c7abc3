import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { httpUrl, secret, text } from "../../core/config/fields.ts";

const signingSecret = text.refine(
  (value) => !value.startsWith("whsec_") || /^whsec_[A-Za-z0-9+/]{2,}={0,2}$/.test(value),
  "must be base64 after whsec_; correct it, or use a secret without that prefix",
);

export const webhookSettings = z.strictObject({
  type: z.literal("webhook"),
  ...channelKeys,
  secret: secret(signingSecret).describe("Authenticates incoming messages and signs outgoing ones"),
  reply_url: secret(httpUrl).describe("Where outgoing messages are posted"),
});

export type WebhookSettings = z.output<typeof webhookSettings>;
