import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Callback, type CallbackReply, ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { clip } from "../../core/util/text.ts";
import { parseBody } from "../kit/callback.ts";
import { parseAnswer } from "../kit/failures.ts";
import type { Api } from "./api.ts";
import { PLATFORM } from "./failures.ts";
import type { TelegramSettings } from "./settings.ts";
import { ALLOWED_UPDATES, storeUpdate, updateSchema } from "./updates.ts";

const REGISTERED_URL = "webhook_url";

const infoSchema = z.object({
  url: z.string(),
  pending_update_count: z.int(),
  last_error_date: z.int().optional(),
  last_error_message: z.string().optional(),
});

const webhookInfo = async (api: Api, signal: AbortSignal) =>
  parseAnswer(PLATFORM, infoSchema, await api.call("getWebhookInfo", {}, signal));

/** Registers the webhook and watches it, since only Telegram knows when its calls do not get through. */
export function webhookKeeper(api: Api, { secret_token, heartbeat }: TelegramSettings, host: ChannelHost) {
  return async (signal: AbortSignal, onOpen: () => void): Promise<void> => {
    const url = host.callbackUrl;
    if (!url) throw new ChannelError("rejected", 'Telegram\'s webhook needs server.public_url, or mode = "polling".');
    await host.remember(REGISTERED_URL, url);
    await api.call("setWebhook", { url, secret_token, allowed_updates: ALLOWED_UPDATES }, signal);
    const before = await webhookInfo(api, signal);
    onOpen();

    for (let lastErrorDate = before.last_error_date; ; ) {
      await sleep(heartbeat, undefined, { signal });
      const info = await webhookInfo(api, signal);
      if (info.url !== url) {
        throw new ChannelError("unavailable", "Another program changed the Telegram webhook; give each its own bot.");
      }
      if (info.pending_update_count > 0 && info.last_error_date !== lastErrorDate) {
        const reason = clip(info.last_error_message ?? "no reason", 200);
        throw new ChannelError("unavailable", `Telegram cannot deliver (${reason}); check server.public_url.`);
      }
      lastErrorDate = info.last_error_date;
    }
  };
}

/** A webhook blocks polling. One that this installation did not set may be production's, and is left alone. */
export async function removeOwnWebhook(api: Api, host: ChannelHost, signal: AbortSignal): Promise<void> {
  const registered = await host.recall(REGISTERED_URL);
  if (registered && registered === (await webhookInfo(api, signal)).url) await api.call("deleteWebhook", {}, signal);
}

export function webhookHandler(api: Api, { secret_token }: TelegramSettings, host: ChannelHost) {
  return async ({ headers, body }: Callback): Promise<CallbackReply> => {
    if (!secret_token || !sameSecret(headers["x-telegram-bot-api-secret-token"] ?? "", secret_token)) {
      throw new Refusal(401, "invalid_secret", "X-Telegram-Bot-Api-Secret-Token must hold the channel's secret_token.");
    }
    await storeUpdate(api, host, parseBody(body, updateSchema));
    return { status: 200, body: {} };
  };
}
