import { and, asc, inArray, isNotNull, isNull, or, type SQL } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { events } from "../../../core/mirror/tables.ts";
import type { TIMELINE_KINDS } from "../tables.ts";

/** Not written to the timeline, but read from other records. */
export const DERIVED_KINDS = ["fired", "paged", "undelivered", "change", "findings", "approval"] as const;

export interface Entry {
  at: Date;
  kind: (typeof TIMELINE_KINDS)[number] | (typeof DERIVED_KINDS)[number];
  by: string | null;
  /** Markdown for findings, and otherwise plain text. */
  text: string;
}

/** Oldest first, whether or not they have their place in the mirror yet. */
export function eventsOf(db: Db, sessionIds: string[], which: SQL) {
  const isOurs = inArray(events.sessionId, sessionIds);
  return (
    db
      .select({ at: events.at, event: events.event })
      .from(events)
      // Events with and without a place each have an index of their own.
      .where(and(or(and(isOurs, isNotNull(events.seq)), and(isOurs, isNull(events.seq))), which))
      .orderBy(asc(events.id))
  );
}
