import { and, asc, inArray, type SQL } from "drizzle-orm";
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

/** Oldest first. */
export const eventsOf = (db: Db, sessionIds: string[], which: SQL) =>
  db
    .select({ at: events.at, event: events.event })
    .from(events)
    .where(and(inArray(events.sessionId, sessionIds), which))
    .orderBy(asc(events.seq));
