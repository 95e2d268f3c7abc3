import { and, eq, isNotNull } from "drizzle-orm";
import type { Address } from "../chat/address.ts";
import { later, SECOND_MS } from "../clock.ts";
import type { Tx } from "../runtime.ts";
import { outbox } from "./tables.ts";

const PATIENCE_MS = 30 * SECOND_MS;

/**
 * Whether a tagged posting got attention in any of its chats. It has missed where it was refused, where its mention
 * notifies nobody, where its channel is disabled, or once it has waited too long. The outbox keeps trying regardless.
 */
export async function reachOf(tx: Tx, tag: string): Promise<"reached" | "waiting" | "missed"> {
  const hopeful = await tx
    .select()
    .from(outbox)
    .where(and(eq(outbox.tag, tag), eq(outbox.missed, false)));
  if (hopeful.some(({ state }) => state === "sent")) return "reached";
  const mayYetArrive = hopeful.some(
    ({ channel, createdAt }) =>
      !tx.directory.disabledChannels.includes(channel) && later(createdAt, PATIENCE_MS) > tx.now,
  );
  return mayYetArrive ? "waiting" : "missed";
}

/** Takes a session's tagged postings out of the queue, in every chat or in one, so that they do not arrive late. */
export async function withdraw(tx: Tx, sessionId: string, only?: Address): Promise<void> {
  const ending = { state: "failed", error: "Withdrawn: it was no longer needed." } as const;
  const inChat = only && and(eq(outbox.channel, only.channel), eq(outbox.chat, only.chat));
  const withdrawn = await tx
    .update(outbox)
    .set(ending)
    .where(and(eq(outbox.state, "pending"), eq(outbox.sessionId, sessionId), isNotNull(outbox.tag), inChat))
    .returning();
  for (const { id, channel, chat } of withdrawn) {
    tx.record(sessionId, { type: "delivery.ended", id, to: { channel, chat }, ...ending });
  }
}
