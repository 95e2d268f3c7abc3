import { z } from "zod";
import type { ChannelHost } from "../../core/chat/channel.ts";
import type { Api } from "./api.ts";
import { fromMessage, fromPress, messageSchema, pressSchema } from "./inbound.ts";

/** Always sent, since Telegram otherwise keeps whatever the token's last user asked for. */
export const ALLOWED_UPDATES = ["message", "callback_query"] as const;

/** The content is read apart, so that one strange update cannot hold up those behind it. */
export const updateSchema = z.looseObject({ update_id: z.int() });

const contentSchema = z.object({ message: messageSchema.optional(), callback_query: pressSchema.optional() });

/** Resolves once the update may be confirmed to Telegram. */
export async function storeUpdate(api: Api, host: ChannelHost, update: z.output<typeof updateSchema>): Promise<void> {
  const content = contentSchema.safeParse(update).data;
  if (!content) return host.log.warn({ updateId: update.update_id }, "Skipped a malformed update from Telegram");
  const { message, callback_query: press } = content;
  const bot = await api.knownBot();
  const heard = press ? fromPress(press) : message && fromMessage(message, bot);
  // Each bot counts its own updates, and the token may be changed for another bot's.
  if (heard) await host.receive({ ...heard, id: `${bot.id}:${update.update_id}` });
  if (!press) return;
  // This only stops the button's spinner, and is refused when late, so nothing waits for it.
  api
    .call("answerCallbackQuery", { callback_query_id: press.id })
    .catch((err) => host.log.debug({ err }, "Could not answer a button press"));
}
