import { and, asc, eq, gt, inArray } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { events } from "../../core/mirror/tables.ts";
import { sessions } from "../../core/sessions/tables.ts";

const PAGE = 500;

export interface MirrorRange {
  after: number;
  /** With the sessions that work for it, so an incident's replay includes its investigation. */
  sessionId?: string;
}

/** The mirror in order, a page at a time. */
export async function* readMirror(db: Db, { after, sessionId }: MirrorRange): AsyncGenerator<MirrorLine[]> {
  const children = sessionId ? await db.select().from(sessions).where(eq(sessions.parentId, sessionId)) : [];
  const family = sessionId ? [sessionId, ...children.map(({ id }) => id)] : undefined;
  for (let last: number | undefined = after; last !== undefined; ) {
    const lines = await mirrorPage(db, last, PAGE, family);
    if (lines.length > 0) yield lines;
    last = lines[PAGE - 1]?.seq;
  }
}

export async function mirrorPage(db: Db, after: number, limit: number, sessionIds?: string[]): Promise<MirrorLine[]> {
  const rows = await db
    .select()
    .from(events)
    .where(and(gt(events.seq, after), sessionIds && inArray(events.sessionId, sessionIds)))
    .orderBy(asc(events.seq))
    .limit(limit);
  return rows.map(toLine);
}

export async function isInMirror(db: Db, { seq, at }: Pick<MirrorLine, "seq" | "at">): Promise<boolean> {
  const [found] = await db.select({ at: events.at }).from(events).where(eq(events.seq, seq));
  return found?.at.toISOString() === at;
}

export const toNdjson = (lines: MirrorLine[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

export function toLine({ seq, at, sessionId, traceId, event }: typeof events.$inferSelect): MirrorLine {
  const head = { seq: seq ?? 0, at: at.toISOString(), type: event.type };
  return { ...head, sessionId: sessionId ?? undefined, traceId: traceId ?? undefined, ...event };
}
