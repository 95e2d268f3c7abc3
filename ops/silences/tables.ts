import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Address } from "../../core/chat/address.ts";
import { instant } from "../../core/db/columns.ts";
import type { Matcher } from "../labels/matchers.ts";

/** Either an incident's silence, which covers its `silencedAlerts`, or a maintenance window, which has `matchers`. */
export const silences = pgTable(
  "silences",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    incidentId: integer(),
    matchers: jsonb().$type<Matcher[]>(),
    /** What it covers, as people are shown it: a few lines of matchers, and how many more there are. */
    shown: jsonb().$type<string[]>().notNull(),
    notShown: integer().notNull().default(0),
    /** The name and a digest of the `[maintenance.*]` table that it follows. */
    configKey: text().unique(),
    reason: text().notNull(),
    createdBy: text().notNull(),
    /** The chat that asked for it. */
    origin: jsonb().$type<Address>(),
    startsAt: instant().notNull(),
    endsAt: instant().notNull(),
    /** Set when it was ended early. */
    endedAt: instant(),
    /** Set while a very broad window waits for a confirmation. It counts as ended until then. */
    confirmBy: instant(),
    /** When the alerts that it covers must next be brought in line with it. */
    sweepAt: instant(),
  },
  (table) => [index().on(table.endsAt), index().on(table.sweepAt).where(sql`${table.sweepAt} is not null`)],
);

export type Silence = typeof silences.$inferSelect;

export const silencedAlerts = pgTable(
  "silenced_alerts",
  { silenceId: integer().notNull(), key: text().notNull() },
  (table) => [primaryKey({ columns: [table.silenceId, table.key] })],
);

/** What one Alertmanager should hold of a silence. */
export const silenceCopies = pgTable(
  "silence_copies",
  {
    /** Written into the comments there, by which they are found again. */
    id: uuid().primaryKey().defaultRandom(),
    silenceId: integer().notNull(),
    source: text().notNull(),
    /** Each becomes one silence there. With none, what was written is withdrawn. */
    matcherSets: jsonb().$type<Matcher[][]>().notNull(),
    /** Each set stands for one alert, and must not cover another that has more labels. */
    exact: boolean().notNull(),
    /** Failed attempts in a row. */
    failures: integer().notNull().default(0),
    dueAt: instant(),
  },
  (table) => [index().on(table.silenceId), index().on(table.dueAt).where(sql`${table.dueAt} is not null`)],
);

export type Copy = typeof silenceCopies.$inferSelect;
