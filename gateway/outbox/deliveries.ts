import { and, desc, eq, gt, inArray, lt, lte, or, sql } from "drizzle-orm";
import type { Address } from "../../core/chat/address.ts";
import { change, lookup, rowOf, typesOf } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { isLive } from "../../core/outbox/live-pages.ts";
import { type Delivery, isChatMessage, outbox } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";

// Spelled out, so that a prepared query can use the index of pending rows.
const isPending = sql`${outbox.state} = 'pending'`;

export const addressOf = ({ channel, chat, thread }: Delivery): Address => ({
  channel,
  chat,
  thread: thread ?? undefined,
});

const frontOfQueue = lookup(
  { channel: "text", chat: "text", limit: "integer" },
  ({ channel, chat, limit }) => sql`
    select * from ${outbox} where ${isPending} and ${outbox.channel} = ${channel} and ${outbox.chat} = ${chat}
      and ${isChatMessage}
    order by critical desc, live desc, page desc, position limit ${limit}`,
  rowOf(outbox),
);

/** The front of one chat's queue: live pages, critical first, then other pages, then the rest, each in the order posted. */
export const nextInChat = (db: Db, { channel, chat }: Address, limit: number): Promise<Delivery[]> =>
  frontOfQueue(db, { channel, chat, limit });

/** It takes the page's place in the chat, so if it went first, the page would replace it. */
export const replaces = (next: Delivery, page: Delivery): boolean => next.slot !== null && next.slot === page.slot;

/**
 * A page that the platform has choked on for a minute must not hide other incidents' pages, or hold up the chat for
 * good. Talk passes it only `justAfterTry`, so that when an outage ends, the page still arrives first.
 */
export async function deliveryToOvertake(
  stuck: Delivery,
  front: (length: number) => Promise<Delivery[]>,
  now: Date,
  justAfterTry: boolean,
) {
  const { page, failingSince, dueAt } = stuck;
  if (!page || !failingSince || dueAt <= now || later(failingSince, MINUTE_MS) > now) return undefined;
  const queue = await front(100);
  const isFirstOfItsSession = (delivery: Delivery) =>
    queue.find(({ sessionId }) => sessionId === delivery.sessionId) === delivery;
  const pages = queue.filter((delivery) => delivery.page && !delivery.endings && isFirstOfItsSession(delivery));
  const mayPass = (next: Delivery) =>
    !next.page && !next.onlyAsEdit && !queue.some((page) => page.page && replaces(next, page));
  const talk = justAfterTry ? queue.filter(mayPass).slice(0, 1) : [];
  return [...pages, ...talk].find((delivery) => delivery.dueAt <= now);
}

/** For after the clock was set back, when what waits would otherwise wait for as long again. */
export async function makeAllDue(db: Db, channel: string, now: Date): Promise<void> {
  await db
    .update(outbox)
    .set({ dueAt: now })
    .where(and(or(isPending, isLive), eq(outbox.channel, channel), gt(outbox.dueAt, now)));
}

export async function chatsWithPending(db: Db, channel: string, now: Date): Promise<string[]> {
  const rows = await db
    .selectDistinct({ chat: outbox.chat })
    .from(outbox)
    .where(and(isPending, isChatMessage, eq(outbox.channel, channel), lte(outbox.dueAt, now)));
  return rows.map(({ chat }) => chat);
}

const countPart = change(
  { types: typesOf(outbox, ["id", "state", "missed", "partsSent"]), key: ["id"] },
  ({ id, state, missed, partsSent, rows }) => sql`
    update ${outbox} set state = ${state}, missed = ${missed}, parts_sent = ${partsSent}, attempts = 0,
      unclear_attempts = 0, failing_since = null, error = null, live = ${isLive} and ${state} = 'pending'
    from ${rows} where ${outbox.id} = ${id} and ${isPending} returning ${id}`,
  () => true,
);

export async function markPartSent(tx: Tx, delivery: Delivery, isLast: boolean, missed: boolean): Promise<void> {
  const state = isLast ? "sent" : "pending";
  const changed = await countPart(tx, { id: delivery.id, state, missed, partsSent: delivery.partsSent + 1 });
  if (changed) recordEnding(tx, delivery, { state });
}

export async function updateDelivery(tx: Tx, delivery: Delivery, change: Partial<Delivery>): Promise<void> {
  const changed = await tx
    .update(outbox)
    .set(change)
    .where(and(eq(outbox.id, delivery.id), isPending))
    .returning({ id: outbox.id });
  if (changed.length > 0) recordEnding(tx, delivery, change);
}

export function recordEnding(tx: Tx, delivery: Delivery, { state = "pending", error }: Partial<Delivery>): void {
  if (state === "pending") return;
  const ended = { id: delivery.id, to: addressOf(delivery), state, error: error ?? undefined };
  const durationMs = tx.now.getTime() - delivery.createdAt.getTime();
  tx.record(delivery.sessionId ?? undefined, {
    type: "delivery.ended",
    ...ended,
    messageKind: delivery.kind,
    tag: delivery.tag ?? undefined,
    way: delivery.way ?? undefined,
    durationMs,
  });
}

/** For a rewrite that cannot be shown, or that a later one replaces. */
export async function dropDelivery(db: Db, { id }: Delivery): Promise<void> {
  await db.delete(outbox).where(eq(outbox.id, id));
}

/** Not summonses: one that missed was followed by another way, and is never made again. */
export const isGivenUp = and(inArray(outbox.state, ["unknown", "failed"]), isChatMessage);

/** Newest first. With no `state`, those that were given up. */
export function listDeliveries(
  db: Db,
  state: Delivery["state"] | undefined,
  before: number | undefined,
  limit: number,
) {
  return db
    .select()
    .from(outbox)
    .where(
      and(state ? eq(outbox.state, state) : isGivenUp, before === undefined ? undefined : lt(outbox.position, before)),
    )
    .orderBy(desc(outbox.position))
    .limit(limit);
}

/** Puts a failed or unknown delivery back in its queue, under the same id. */
export async function retryDelivery(tx: Tx, id: string): Promise<Delivery | undefined> {
  const [delivery] = await tx
    .update(outbox)
    .set({ state: "pending", attempts: 0, unclearAttempts: 0, failingSince: null, dueAt: tx.now })
    .where(and(eq(outbox.id, id), isGivenUp))
    .returning();
  if (delivery) tx.publish({ type: "outbox", channel: delivery.channel, chat: delivery.chat });
  return delivery;
}
