import { and, eq, type SQL } from "drizzle-orm";
import type { Tx } from "../runtime/runtime.ts";
import { later, SECOND_MS } from "../util/clock.ts";
import { type Delivery, outbox } from "./tables.ts";

export const WITHDRAWN = "Withdrawn:";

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

/** Takes postings out of the queue, so that they do not arrive late. */
export async function withdraw(tx: Tx, which: SQL | undefined, why = "it was no longer needed"): Promise<Delivery[]> {
  const ending = { state: "failed", error: `${WITHDRAWN} ${why}.` } as const;
  const withdrawn = await tx
    .update(outbox)
    .set({ ...ending, live: false, critical: false })
    .where(and(eq(outbox.state, "pending"), which))
    .returning();
  for (const { id, sessionId, channel, chat, kind: messageKind, tag } of withdrawn) {
    const about = { id, to: { channel, chat }, messageKind, tag: tag ?? undefined };
    tx.record(sessionId ?? undefined, { type: "delivery.ended", ...about, ...ending });
  }
  return withdrawn;
}
