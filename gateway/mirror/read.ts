import { and, asc, eq, gt, inArray, lte, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { Db } from "../../core/db/store.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { events } from "../../core/mirror/tables.ts";
import { oncePer } from "../../core/util/collections.ts";

const PAGE_LINES = 500;
/** A page ends with the line that reaches this size. Each reader holds one, however slowly it reads. */
export const PAGE_BYTES = 128 * 1024;

/** About the size of an event's line. Only one that is stored compressed has to be unpacked for it. */
const BYTES = sql<number>`case when pg_column_compression(event) is null then pg_column_size(event) else octet_length(event::text) end`;

/** Readers take turns, so that however many there are, an alert's statement waits behind one page at most. */
const turnsAt = oncePer((_db: Db) => pLimit(1));

export interface MirrorPage {
  lines: MirrorLine[];
  /** More may be waiting already. */
  isFull: boolean;
}

export interface MirrorRange {
  after: number;
  /** Default: all. */
  sessionIds?: string[];
}

/** The mirror in order, a page at a time. */
export async function* readMirror(db: Db, { after, sessionIds }: MirrorRange): AsyncGenerator<MirrorLine[]> {
  for (let last: number | undefined = after; last !== undefined; ) {
    const { lines, isFull }: MirrorPage = await mirrorPage(db, last, sessionIds);
    if (lines.length > 0) yield lines;
    last = isFull ? lines.at(-1)?.seq : undefined;
  }
}

export async function mirrorPage(db: Db, after: number, sessionIds?: string[]): Promise<MirrorPage> {
  const isWanted = and(gt(events.seq, after), sessionIds && inArray(events.sessionId, sessionIds));
  // The outer limit ends the sum early, so the lines beyond the page are never unpacked.
  const fullAt = sql<string | null>`(
    select seq from (
      select seq, sum(${BYTES}) over (order by seq rows unbounded preceding) as bytes
      from (select seq, event from ${events} where ${isWanted} order by seq limit ${sql.raw(`${PAGE_LINES}`)}) next) summed
    where bytes >= ${PAGE_BYTES} order by seq limit 1)`;
  const inTurn = turnsAt(db);
  const rows = await inTurn(() =>
    db
      .select({ row: events, bytes: BYTES })
      .from(events)
      .where(and(isWanted, lte(events.seq, sql`coalesce(${fullAt}, ${Number.MAX_SAFE_INTEGER})`)))
      .orderBy(asc(events.seq))
      .limit(PAGE_LINES),
  );
  const isFull = rows.length === PAGE_LINES || rows.reduce((sum, { bytes }) => sum + bytes, 0) >= PAGE_BYTES;
  return { lines: rows.map(({ row }) => toLine(row)), isFull };
}

export async function isInMirror(db: Db, { seq, at }: Pick<MirrorLine, "seq" | "at">): Promise<boolean> {
  const [found] = await db.select({ at: events.at }).from(events).where(eq(events.seq, seq));
  return found?.at.toISOString() === at;
}

export const toNdjson = (lines: MirrorLine[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

export function toLine({ seq, at, sessionId, traceId, event }: typeof events.$inferSelect): MirrorLine {
  const head = { seq, at: at.toISOString(), type: event.type };
  return Object.assign(head, { sessionId: sessionId ?? undefined, traceId: traceId ?? undefined }, event);
}
