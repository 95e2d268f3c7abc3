import { and, asc, inArray, type SQL } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { events } from "../../../core/mirror/tables.ts";

/** Oldest first. */
export const eventsOf = (db: Db, sessionIds: string[], which: SQL) =>
  db
    .select({ at: events.at, event: events.event })
    .from(events)
    .where(and(inArray(events.sessionId, sessionIds), which))
    .orderBy(asc(events.seq));
