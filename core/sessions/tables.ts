import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";
import type { Input } from "./input.ts";

export const sessions = pgTable(
  "sessions",
  {
    id: uuid().primaryKey().defaultRandom(),
    /** What the session is of: `chat:hook:ops`, `room:payments`, `incident:12`. */
    key: text().notNull().unique(),
    /** The session that this one works for, as an investigation does for an incident. */
    parentId: uuid(),
    /** The N of `#N`, for an incident's session. */
    incident: integer().unique(),
    /** Its incident is not over, so a chat without threads may default to it. */
    open: boolean().notNull().default(false),
    /** Inputs are numbered from 1. Those above `doneSeq` wait; the one at `stopSeq` was told to stop. */
    lastSeq: integer().notNull().default(0),
    doneSeq: integer().notNull().default(0),
    stopSeq: integer().notNull().default(0),
    /** The agent sees history after this row. */
    historyAfter: bigint({ mode: "number" }).notNull().default(0),
    /** Chosen by `/model`, ahead of the agent's own. */
    profile: text(),
    /** `/plan`: no write tool may run or be proposed. */
    planOnly: boolean().notNull().default(false),
    /** Its run waits for delegated tasks, so no worker takes it unless it is stopped. */
    parked: boolean().notNull().default(false),
    /** Rises with each new holder of the lease, so a worker that was frozen cannot commit. */
    fence: integer().notNull().default(0),
    leasedUntil: instant(),
    /** Starts since the last checkpoint. An input that kills its worker every time is given up on. */
    attempts: integer().notNull().default(0),
    createdAt: instant().notNull(),
    activeAt: instant().notNull(),
  },
  (table) => [
    index().on(table.activeAt).where(sql`${table.doneSeq} < ${table.lastSeq}`),
    index().on(table.parentId).where(sql`${table.parentId} is not null`),
    index().on(table.createdAt, table.id),
  ],
);

export const inbox = pgTable(
  "inbox",
  {
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id),
    seq: integer().notNull(),
    runId: uuid().notNull(),
    input: jsonb().$type<Input>().notNull(),
    traceId: text().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.seq] })],
);

/** The chats that share a session, beyond those that `[rooms]` names. */
export const sessionChats = pgTable(
  "session_chats",
  {
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id),
    channel: text().notNull(),
    chat: text().notNull(),
    thread: text(),
    /** The slot of the message that the session's talk goes under, such as an incident's card. */
    under: text(),
  },
  (table) => [
    primaryKey({ columns: [table.sessionId, table.channel, table.chat] }),
    index().on(table.channel, table.chat),
  ],
);
