import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { baseUrl, secret, text } from "../../core/config/fields.ts";
import { heartbeat } from "../kit/settings.ts";

export const telegramSettings = z
  .strictObject({
    type: z.literal("telegram"),
    ...channelKeys,
    mode: z.enum(["polling", "webhook"]).default("polling").describe("How updates arrive; webhook needs a public URL"),
    token: secret(text).describe("The bot's token, from BotFather"),
    secret_token: secret(text).optional().describe("Webhook mode: a secret of your choice that Telegram sends back"),
    api_url: baseUrl.prefault("https://api.telegram.org").describe("The Bot API server"),
    heartbeat: heartbeat.describe("How long one poll waits, or the time between checks of the webhook"),
  })
  .refine(({ mode, secret_token }) => mode !== "webhook" || secret_token !== undefined, {
    path: ["secret_token"],
    error: "is required in webhook mode; make one with `openssl rand -hex 32` and set secret_token or secret_token_env",
  });

export type TelegramSettings = z.output<typeof telegramSettings>;
