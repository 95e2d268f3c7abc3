import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { Origin } from "../chat/address.ts";
import type { Account } from "../chat/directory.ts";
import type { Actor } from "../chat/roles.ts";
import { instant, serial } from "../db/columns.ts";
import type { Destination } from "../outbox/post.ts";
import type { MessageInput, TaskInput } from "../sessions/input.ts";
import type { ToolArgs, ToolOutcome } from "../tools/tool.ts";

/** A tool call, in a form that another process can take up. */
export interface ToolRequest {
  agent: string;
  actor: Actor;
  origin?: Origin;
  tool: string;
  args: ToolArgs;
  /** Why a hook or the advisor wants people to decide. */
  concern?: string;
}

/** The input that an external agent was working on, queued again to take it the decision on the request `resumes`. */
export type Resumption = (MessageInput | TaskInput) & { resumes: string };

export interface Approver {
  actor: Actor;
  /** Absent for an API key. */
  account?: Account;
}

/** `pending` leads to any of the others, and `approved` to `void` until a worker takes its job. */
export const APPROVAL_STATES = ["pending", "approved", "denied", "expired", "void"] as const;

export const approvals = pgTable(
  "approvals",
  {
    id: text().primaryKey(),
    position: serial(),
    sessionId: uuid().notNull(),
    /** The session whose chats decide: the parent of a child session, else the same. */
    homeId: uuid().notNull(),
    /** Equal for proposals of the same call to the same definition of a tool. */
    callKey: text().notNull(),
    /** Every run that proposed it. */
    runIds: uuid().array().notNull(),
    request: jsonb().$type<ToolRequest>().notNull(),
    fingerprint: text().notNull(),
    runOn: text(),
    /** Known in advance only where there is a single worker. */
    host: text(),
    /** The agent is to go on once it has the outcome. */
    followUp: boolean().notNull(),
    /** The external agent's process that waits for the answer, until a yes has been used. */
    heldBy: text(),
    /** What that agent was working on. A decision queues it again, and no job. */
    resume: jsonb().$type<MessageInput | TaskInput>(),
    /** Where its card went. */
    chats: jsonb().$type<Destination[]>().notNull(),
    state: text({ enum: APPROVAL_STATES }).notNull().default("pending"),
    /** Voided by a restore, so it may have run in the installation that was backed up. */
    restored: boolean().notNull().default(false),
    approversNeeded: integer().notNull(),
    approvers: jsonb().$type<Approver[]>().notNull().default([]),
    createdAt: instant().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    index().on(table.homeId, table.callKey),
    index().on(table.state, table.position),
    index().on(table.expiresAt).where(sql`${table.state} = 'pending'`),
  ],
);

export type Approval = typeof approvals.$inferSelect;

/** Tool calls that must be accounted for whichever process dies. A job only moves forward: it is never tried again. */
export const toolJobs = pgTable(
  "tool_jobs",
  {
    id: uuid().primaryKey().defaultRandom(),
    /**
     * `approved`: people said yes. `typed`: a `/run`. `handover`: for a worker with the tool's label.
     * `allowed`: a write that a run makes by itself, so it starts out running.
     */
    kind: text({ enum: ["approved", "typed", "handover", "allowed"] }).notNull(),
    state: text({ enum: ["queued", "running", "ended"] })
      .notNull()
      .default("queued"),
    sessionId: uuid().notNull(),
    request: jsonb().$type<ToolRequest>().notNull(),
    /** What followed `/run`. Only a worker knows the tools, so it is the one to fill in the request. */
    line: text(),
    approvalId: text().unique(),
    /** A run's id and its call, which keeps a resumed run from making the write again. */
    onceKey: text(),
    runOn: text(),
    /** The intent: set before a write begins. A job that is cut short after this has an unknown outcome. */
    writing: boolean().notNull().default(false),
    stopped: boolean().notNull().default(false),
    leasedUntil: instant(),
    outcome: jsonb().$type<ToolOutcome>(),
    createdAt: instant().notNull(),
    /** A job that is still queued then never runs. */
    startBy: instant(),
  },
  (table) => [uniqueIndex().on(table.onceKey), index().on(table.createdAt).where(sql`${table.state} <> 'ended'`)],
);

export type ToolJob = typeof toolJobs.$inferSelect;
