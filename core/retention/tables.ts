import { bigint, date, integer, pgTable } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";

/** One row: how far the sweeps believe that time has come. */
export const sweepClock = pgTable("sweep_clock", {
  id: integer().primaryKey(),
  trustedAt: instant().notNull(),
  /** The trusted time since which the system's clock has been ahead of it. */
  aheadSince: instant(),
  /** The least that it has been ahead by since then. */
  aheadMs: bigint({ mode: "number" }).notNull().default(0),
});

/** What the tables took on disk, noted by each day's sweep. */
export const databaseSizes = pgTable("database_sizes", {
  day: date().primaryKey(),
  bytes: bigint({ mode: "number" }).notNull(),
});
