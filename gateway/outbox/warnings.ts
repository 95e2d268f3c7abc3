import { formatAddress } from "../../core/chat/address.ts";
import { escapeMarkdown, inlineCode, literal } from "../../core/chat/markdown.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { openingOf } from "../render/render.ts";
import { addressOf } from "./deliveries.ts";

/** Admins hear of a page that has not arrived after this long. */
export const TELL_AFTER_MS = MINUTE_MS;

export const isLate = ({ createdAt }: Delivery, now: Date): boolean => later(createdAt, TELL_AFTER_MS) <= now;

/** `notify` is the `[delivery]` key. */
export function noteLostPage(tx: Tx, delivery: Delivery, notify: string[] | undefined): Promise<void> {
  const { message, error, live, tag } = delivery;
  const what = literal(message.card?.title ?? openingOf(message, 120));
  const where = inlineCode(formatAddress(addressOf(delivery)));
  return tellAdmins(
    tx,
    (t) => {
      const waiting = tx.directory.disabledChannels.includes(delivery.channel)
        ? t("its channel is disabled, as it lacks a secret. See /status.", "该渠道缺少密钥，已停用，请查看 /status。")
        : t("it has not had its turn. See /status.", "尚未轮到发送，请查看 /status。");
      const why = error ? escapeMarkdown(error) : waiting;
      const next = live && !tag ? t("\n\nI will keep trying.", "\n\n将继续重试。") : "";
      return t(`⚠️ ${where} may not have received "${what}": ${why}`, `⚠️ ${where} 可能没有收到“${what}”：${why}`) + next;
    },
    notify,
  );
}

export function noteStranded(tx: Tx, channel: string, total: number, notify: string[] | undefined): Promise<void> {
  const [name, messages] = [inlineCode(channel), total === 1 ? "1 message" : `${total} messages`];
  return tellAdmins(
    tx,
    (t) =>
      t(
        `⚠️ Channel ${name} is no longer in the config, so ${messages} for it did not go out. Open incidents were posted to their present chats. See \`GET /api/deliveries\`.`,
        `⚠️ 渠道 ${name} 已不在配置中，发往该渠道的 ${total} 条消息未能送出。未结束的故障已发往当前配置的群聊。详见 \`GET /api/deliveries\`。`,
      ),
    notify,
  );
}
