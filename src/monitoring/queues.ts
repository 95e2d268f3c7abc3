import { and, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { indexedUpTo } from "../../agents/memory/recall/messages.ts";
import { toolJobs } from "../../core/approvals/tables.ts";
import { checkBatches } from "../../core/checks/tables.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { events } from "../../core/mirror/tables.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { hasWork } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { alertDeliveries } from "../../ops/alerts/tables.ts";
import { schedules } from "../../ops/schedules/tables.ts";

/** No gauge reads more rows than this, so a scrape adds little to a database that is already behind. */
export const MOST_COUNTED = 10_000;

export interface Backlog {
  depth: number;
  oldestSeconds: number;
}

/** `order` is that of an index over just the waiting rows, which keeps the planner from reading the table. */
interface Queue {
  table: PgTable;
  waiting: SQL | undefined;
  since: PgColumn;
  order?: (PgColumn | SQL)[];
}

const secondsSince = (oldest: SQL, now: Date) =>
  sql`coalesce(extract(epoch from ${oldest}) * 1000, ${now.getTime()})`.mapWith(
    (ms) => Math.max(0, now.getTime() - Number(ms)) / SECOND_MS,
  );

export async function backlogOf(db: Db, { table, waiting, since, order = [since] }: Queue, now: Date) {
  const front = db
    .select({ since: sql`${since}`.as("since") })
    .from(table)
    .where(waiting)
    .orderBy(...order)
    .limit(MOST_COUNTED)
    .as("front");
  const figures = { depth: sql`count(*)`.mapWith(Number), oldestSeconds: secondsSince(sql`min(since)`, now) };
  return theRow(await db.select(figures).from(front));
}

export const outboxOf = (channel: string): Queue => ({
  table: outbox,
  waiting: and(eq(outbox.state, "pending"), eq(outbox.channel, channel)),
  since: outbox.createdAt,
  order: [
    outbox.chat,
    ...[outbox.critical, outbox.live, outbox.page].map((first) => sql`${first} desc`),
    outbox.position,
  ],
});

/** Those that need no more than a count, by the name in their label. */
export const plainQueues = (now: Date): Record<string, Queue> => ({
  alerts: {
    table: alertDeliveries,
    waiting: eq(alertDeliveries.state, "pending"),
    since: alertDeliveries.receivedAt,
    order: [alertDeliveries.id],
  },
  checks: {
    table: checkBatches,
    waiting: and(eq(checkBatches.state, "waiting"), lte(checkBatches.dueAt, now)),
    since: checkBatches.dueAt,
  },
  tool_jobs: { table: toolJobs, waiting: eq(toolJobs.state, "queued"), since: toolJobs.createdAt },
  schedules: { table: schedules, waiting: lte(schedules.nextRunAt, now), since: schedules.nextRunAt },
  mirror: { table: events, waiting: gt(events.seq, indexedUpTo), since: events.at, order: [events.seq] },
});

/** An input behind its own session's run adds to the depth but not to the age, since more workers would not help it. */
export async function inboxBacklog(db: Db, now: Date): Promise<Backlog & { running: number }> {
  const { id, doneSeq, lastSeq, parked, leasedUntil, activeAt } = sessions;
  const front = db
    .select({
      id,
      doneSeq,
      lastSeq,
      taken: sql`(${parked} or coalesce(${leasedUntil} > now(), false))`.as("taken"),
    })
    .from(sessions)
    .where(hasWork)
    .orderBy(activeAt)
    .limit(MOST_COUNTED)
    .as("front");
  const storedAt = db
    .select({ at: inbox.createdAt })
    .from(inbox)
    .where(sql`${inbox.sessionId} = front.id and ${inbox.seq} = front.done_seq + 1`);
  const figures = {
    depth: sql`coalesce(sum(last_seq - done_seq - taken::int), 0)`.mapWith(Number),
    running: sql`count(*) filter (where taken)`.mapWith(Number),
    oldestSeconds: secondsSince(sql`min(${storedAt}) filter (where not taken)`, now),
  };
  return theRow(await db.select(figures).from(front));
}
