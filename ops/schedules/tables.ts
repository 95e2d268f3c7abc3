import { sql } from "drizzle-orm";
import { boolean, doublePrecision, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";
import type { ErrandResult } from "../../core/errands/errands.ts";
import type { Findings, ReportRequest } from "../reports/request.ts";
import type { Definition } from "./definition.ts";

export const schedules = pgTable(
  "schedules",
  {
    id: uuid().primaryKey().defaultRandom(),
    position: serial().unique(),
    name: text().notNull().unique(),
    definition: jsonb().$type<Definition>().notNull(),
    /** The config file is its truth, so it is edited and deleted only there. */
    inConfig: boolean().notNull(),
    /** The direct chat that alone may see it, beside admins. */
    privateTo: text(),
    /** Why it is paused. Null while it is not. */
    paused: text(),
    /** Null when it is paused, or has no time left. */
    nextRunAt: instant(),
    /** The due time of its last run, where the next report's period begins. */
    lastDueAt: instant(),
    /** When its times were last set. An interval counts from here. */
    timedAt: instant().notNull(),
    /** Failed runs in a row. */
    failures: integer().notNull().default(0),
    /** When its owner was last told of a report that did not arrive. */
    warnedAt: instant(),
    createdBy: text().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.nextRunAt)],
);

export type Schedule = typeof schedules.$inferSelect;

export type Answer = Omit<ErrandResult, "id" | "sessionId">;

export const STAGES = ["starting", "checking", "thinking", "publishing"] as const;
export const ENDINGS = ["succeeded", "quiet", "failed", "timed_out", "missed", "skipped"] as const;

/** Its deliveries are the outbox's rows that have its id as their tag. */
export const scheduleRuns = pgTable(
  "schedule_runs",
  {
    /** Derived from the schedule and the due time, so that no time can be claimed twice. */
    id: uuid().primaryKey(),
    position: serial(),
    scheduleId: uuid()
      .notNull()
      .references(() => schedules.id, { onDelete: "cascade" }),
    dueAt: instant().notNull(),
    state: text({ enum: [...STAGES, ...ENDINGS] }).notNull(),
    /** Who said "run now". */
    askedBy: text(),
    /** Null for a time that was missed or skipped. */
    request: jsonb("commission").$type<ReportRequest>(),
    findings: jsonb().$type<Findings>(),
    answer: jsonb().$type<Answer>(),
    /** Nothing else of the schedule may start. After a timeout this lasts until the agent has really stopped. */
    busy: boolean().notNull().default(false),
    /** When it next needs attention: for its next step, its timeout or a look at its deliveries. */
    reviewAt: instant(),
    output: text(),
    error: text(),
    tokens: integer().notNull().default(0),
    /** Null where the model's price is not known. */
    costUsd: doublePrecision().default(0),
    costEstimated: boolean().notNull().default(false),
    startedAt: instant().notNull(),
    endedAt: instant(),
  },
  (table) => [
    index().on(table.scheduleId, table.position),
    index().on(table.scheduleId, table.state, table.position),
    index("schedule_runs_busy_index").on(table.scheduleId).where(sql`${table.busy}`),
  ],
);

export type Run = typeof scheduleRuns.$inferSelect;

/** What an agent has drafted, until an operator confirms it. */
export const scheduleProposals = pgTable("schedule_proposals", {
  id: serial().primaryKey(),
  /** The agent's run and the draft, so that a resumed run proposes nothing twice. */
  key: text().notNull().unique(),
  name: text().notNull(),
  definition: jsonb().$type<Definition>().notNull(),
  channel: text().notNull(),
  chat: text().notNull(),
  createdAt: instant().notNull(),
});
