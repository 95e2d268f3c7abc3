import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../db/columns.ts";

/** Work that must be done whichever process dies. A row goes when its job ends, unless it has a key. */
export const jobs = pgTable(
  "jobs",
  {
    id: serial().primaryKey(),
    name: text().notNull(),
    /** Emptied when it ends. */
    payload: jsonb(),
    /** Scheduling again with the same key does nothing, even after the job has ended. */
    key: text().unique(),
    /** Nothing of this session is pruned until the job has ended. */
    sessionId: uuid(),
    /** The process through which somebody waits for it. One that has no role takes no other jobs. */
    awaitedBy: uuid(),
    dueAt: instant().notNull(),
    /** Unless it is, it is due whatever the clock says. */
    isDelayed: boolean().notNull().default(false),
    /** Tries begun, but for those that were handed back. */
    attempts: integer().notNull().default(0),
    leasedUntil: instant(),
    /** Why its last try failed. */
    error: text(),
    endedAt: instant(),
  },
  (table) => [index().on(table.name, table.dueAt).where(sql`${table.endedAt} is null`)],
);

export type JobRow = typeof jobs.$inferSelect;
