import { measure, type PlatformCapabilities } from "../../core/chat/capabilities.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { updateDelivery } from "./deliveries.ts";

/** Leaves room for the platform's escapes, so that a batch is seldom split again. */
const FILL = 0.7;

const isUntriedRelay = ({ kind, message, partsSent, attempts, plain }: Delivery) =>
  kind === "relay" && !message.image && !message.card && partsSent === 0 && attempts === 0 && !plain;

/** An open fence would swallow the relay that follows it. */
const endsInsideFence = (text: string) => (text.match(/^ {0,3}(```|~~~)/gm)?.length ?? 0) % 2 === 1;

/**
 * Folds the relays at the front of a queue into the first, so that a busy room costs a slow chat few calls.
 * The result is stored before it is sent, so a retry says the same under the same id.
 */
export async function batchRelays(
  runtime: Runtime,
  first: Delivery,
  following: Delivery[],
  { maxText, textUnit }: PlatformCapabilities,
): Promise<Delivery> {
  if (!isUntriedRelay(first)) return first;
  let { text } = first.message;
  const folded: Delivery[] = [];
  for (const next of following) {
    const together = `${text}\n\n${next.message.text}`;
    const samePlace = next.sessionId === first.sessionId && next.thread === first.thread && next.under === first.under;
    if (!isUntriedRelay(next) || !samePlace || endsInsideFence(text) || measure(together, textUnit) > maxText * FILL)
      break;
    text = together;
    folded.push(next);
  }
  if (folded.length === 0) return first;
  await transact(runtime, async (tx) => {
    await updateDelivery(tx, first, { message: { text } });
    for (const delivery of folded) await updateDelivery(tx, delivery, { state: "sent" });
  });
  return { ...first, message: { text } };
}
