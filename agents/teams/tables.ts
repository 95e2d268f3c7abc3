import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Origin } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { instant } from "../../core/db/columns.ts";
import type { Budget } from "../../core/sessions/input.ts";

export const TASK_STATES = ["waiting", "running", "done", "failed", "skipped", "cancelled"] as const;
export const MESSAGE_KINDS = ["brief", "report", "failure", "notice"] as const;

export interface TaskMessage {
  at: string;
  kind: (typeof MESSAGE_KINDS)[number];
  /** An agent, or null for the service. */
  from: string | null;
  /** Markdown. */
  text: string;
}

/** What one run has asked of a member. */
export const teamTasks = pgTable(
  "team_tasks",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    /** The conversation that the whole tree works for, and the parent of every member's session. */
    homeId: uuid().notNull(),
    /** The run that asked, and its session. */
    runId: uuid().notNull(),
    askerId: uuid().notNull(),
    /** The task that the asker was itself working on. */
    parentId: integer(),
    /** The agents above it, from the top. */
    askers: text().array().notNull(),
    actor: jsonb().$type<Actor>().notNull(),
    origin: jsonb().$type<Origin>(),
    name: text().notNull(),
    /** The names of the same run's tasks that must end first. */
    after: text().array().notNull(),
    member: text().notNull(),
    standIn: text().notNull(),
    state: text({ enum: TASK_STATES }).notNull().default("waiting"),
    tries: integer().notNull().default(0),
    /** That of the latest try. */
    sessionId: uuid(),
    /** Set when the asker begins to wait. All tries, and the tasks beneath them, spend from it. */
    share: jsonb().$type<Budget>(),
    spentTokens: bigint({ mode: "number" }).notNull().default(0),
    spentUsd: doublePrecision().notNull().default(0),
    spentEstimated: boolean().notNull().default(false),
    /** The brief comes first and, once the task has ended, its result last. */
    messages: jsonb().$type<TaskMessage[]>().notNull(),
    /** The result is in the asker's history. */
    reported: boolean().notNull().default(false),
    createdAt: instant().notNull(),
    endedAt: instant(),
  },
  (table) => [
    uniqueIndex().on(table.runId, table.name),
    index().on(table.homeId, table.id),
    index().on(table.state, table.id),
  ],
);

export type Task = typeof teamTasks.$inferSelect;
