import { boolean, index, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** `waiting` has not called yet, and is not late. */
export const MONITOR_STATES = ["waiting", "ok", "missing", "failed"] as const;

export const monitors = pgTable(
  "monitors",
  {
    id: text().primaryKey(),
    state: text({ enum: MONITOR_STATES }).notNull(),
    /** A digest of the settings by which its times were worked out. */
    timing: text().notNull(),
    calledAt: instant(),
    /** The span in which its next call should come. */
    expectedFrom: instant().notNull(),
    dueAt: instant().notNull(),
    /** Since its last call, a missing one has been put down to our own downtime. */
    excused: boolean().notNull().default(false),
    /** What the job sent with its failure. */
    output: text(),
  },
  (table) => [index().on(table.dueAt)],
);

export type MonitorRow = typeof monitors.$inferSelect;

/** One row: when a gateway was last known to take calls. */
export const monitorWatch = pgTable("monitor_watch", {
  id: boolean().primaryKey().default(true),
  listenedAt: instant().notNull(),
});
