import { formatAddress } from "../../core/chat/address.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { describeError } from "../../core/errors.ts";
import { post, type Saying } from "../../core/outbox/post.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime.ts";
import { clip } from "../../core/text.ts";
import { addressOf } from "./deliveries.ts";

/** `notify` is the `[delivery]` key; without it every admin is told directly. */
export async function tellOperators(tx: Tx, notify: string[] | undefined, say: Saying): Promise<void> {
  const targets = notify ?? tx.directory.admins();
  await post(tx, { to: await tx.directory.resolve(tx, targets, tx.now), kind: "notice", say });
}

export function noteLostPage(tx: Tx, delivery: Delivery, error: unknown, notify: string[] | undefined): Promise<void> {
  const what = literal(delivery.message.card?.title ?? clip(delivery.message.text, 120));
  const where = inlineCode(formatAddress(addressOf(delivery)));
  const why = literal(describeError(error));
  return tellOperators(tx, notify, (t) =>
    t(`⚠️ ${where} may not have received "${what}": ${why}`, `⚠️ ${where} 可能没有收到“${what}”：${why}`),
  );
}
