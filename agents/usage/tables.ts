import {
  bigint,
  boolean,
  date,
  doublePrecision,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";

/** One row for each model call, whatever it was for. */
export const usage = pgTable(
  "usage",
  {
    id: serial().primaryKey(),
    at: instant().notNull(),
    runId: uuid().notNull(),
    sessionId: uuid().notNull(),
    /** A person, a key, or what started an unattended run, such as `system:alert` or `schedule:NAME`. */
    actorId: text().notNull(),
    agent: text().notNull(),
    model: text().notNull(),
    inputTokens: integer().notNull(),
    cachedTokens: integer().notNull(),
    outputTokens: integer().notNull(),
    /** The tokens, or the model's price, are our own guess. */
    estimated: boolean().notNull(),
    /** Null where the price is not known, as for an external agent that reports none. */
    costUsd: doublePrecision(),
    /** Null where the call was not timed, as when it failed. */
    durationMs: integer(),
  },
  (table) => [index().on(table.at), index().on(table.runId), index().on(table.sessionId)],
);

/** Running totals of `usage`, so that a budget is checked without adding up the day's calls. */
export const dailyUsage = pgTable(
  "daily_usage",
  {
    /** In UTC. */
    day: date().notNull(),
    scope: text().notNull(),
    tokens: bigint({ mode: "number" }).notNull(),
    usd: doublePrecision().notNull(),
    estimated: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.day, table.scope] })],
);
