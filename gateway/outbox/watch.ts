import { and, asc, eq, inArray, isNull, lte, notInArray, sql } from "drizzle-orm";
import { leases } from "../../core/db/tables.ts";
import { isIn, isLive } from "../../core/outbox/live-pages.ts";
import { withdraw } from "../../core/outbox/reach.ts";
import { isChatMessage, outbox } from "../../core/outbox/tables.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import { channelLeaseName } from "../connections/health.ts";
import { addressOf } from "./deliveries.ts";
import { noteLostPage, noteStranded, TELL_AFTER_MS } from "./warnings.ts";

/** An escalation has other ways to try, and replaces its own postings. */
const isOwed = and(isLive, isNull(outbox.tag));

/** Looks after what no channel's sender will. `notify` is the `[delivery]` key. */
export function watchOutbox(runtime: Runtime, settings: { notify?: string[] }): Job {
  return {
    name: "outbox:watch",
    role: "gateway",
    when: sql`exists (select from ${outbox} where ${outbox.state} = 'pending') or exists (select from ${outbox} where ${isOwed})`,
    everyMs: 5 * SECOND_MS,
    exclusive: true,
    run: () =>
      transact(runtime, async (tx) => {
        await requeueRefusedPages(tx);
        await failStranded(tx, settings.notify);
        await reportLatePages(tx, settings.notify);
      }),
  };
}

async function requeueRefusedPages(tx: Tx): Promise<void> {
  const requeued = await tx
    .update(outbox)
    .set({ state: "pending" })
    .where(and(isOwed, inArray(outbox.state, ["failed", "unknown"]), lte(outbox.dueAt, tx.now)))
    .returning({ channel: outbox.channel, chat: outbox.chat });
  for (const to of requeued) tx.publish({ type: "outbox", ...to });
}

/** A gateway whose config differs may still be running the channel. */
async function failStranded(tx: Tx, notify: string[] | undefined): Promise<void> {
  const isRun = sql`exists (
    select from ${leases} where ${leases.name} = ${channelLeaseName("")} || ${outbox.channel} and ${leases.expiresAt} > now())`;
  const isStranded = and(
    isChatMessage,
    notInArray(outbox.channel, [...tx.directory.channels.keys()]),
    sql`not ${isRun}`,
  );
  const stranded = await withdraw(tx, isStranded, "its channel is no longer in the config");
  for (const [channel, its] of grouped(stranded, ({ channel }) => channel)) {
    await noteStranded(tx, channel, its.length, notify);
  }
}

/** Once for each chat, while it has pages waiting. */
async function reportLatePages(tx: Tx, notify: string[] | undefined): Promise<void> {
  const isLate = and(isOwed, lte(outbox.createdAt, later(tx.now, -TELL_AFTER_MS)));
  const oldest = await tx
    .selectDistinctOn([outbox.channel, outbox.chat])
    .from(outbox)
    .where(isLate)
    .orderBy(outbox.channel, outbox.chat, sql`${outbox.reported} desc`, asc(outbox.position));
  for (const delivery of oldest) {
    const isUnreported = and(isLate, isIn(addressOf(delivery)), eq(outbox.reported, false));
    await tx.update(outbox).set({ reported: true }).where(isUnreported);
    if (!delivery.reported) await noteLostPage(tx, delivery, notify);
  }
}
