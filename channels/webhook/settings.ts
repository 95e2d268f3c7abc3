import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { httpUrl, secret } from "../../core/config/fields.ts";
import { signingSecret } from "../../core/net/standard-webhooks.ts";

export const webhookSettings = z.strictObject({
  type: z.literal("webhook"),
  ...channelKeys,
  secret: secret(signingSecret).describe("Authenticates incoming messages and signs outgoing ones"),
  reply_url: secret(httpUrl).describe("Where outgoing messages are posted"),
});

export type WebhookSettings = z.output<typeof webhookSettings>;
