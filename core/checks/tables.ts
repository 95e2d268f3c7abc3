import { sql } from "drizzle-orm";
import { index, integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../db/columns.ts";
import type { Sign } from "../tools/signs.ts";
import type { Evidence, ToolArgs } from "../tools/tool.ts";
import type { BatchRequest, BatchResult } from "./batches.ts";

/** Tool calls that code wants made. Any worker makes them, and the job named `reader` takes the result. */
export const checkBatches = pgTable(
  "check_batches",
  {
    id: serial().primaryKey(),
    /** Asking again with the same key does nothing. */
    key: text().unique(),
    state: text({ enum: ["waiting", "checked", "taken"] })
      .notNull()
      .default("waiting"),
    sessionId: uuid().notNull(),
    request: jsonb().$type<BatchRequest>().notNull(),
    reader: text().notNull(),
    /** The reader's note to itself. */
    purpose: jsonb().notNull(),
    result: jsonb().$type<BatchResult>(),
    /** A worker that starts on it moves this past the deadline, so that another takes over if it dies. */
    dueAt: instant().notNull(),
  },
  (table) => [index().on(table.state, table.dueAt).where(sql`${table.state} <> 'taken'`)],
);

export type Batch = typeof checkBatches.$inferSelect;

/** What `[E3]` refers to. An incident's investigation shares the numbers of the incident's session. */
export const evidence = pgTable(
  "evidence",
  {
    sessionId: uuid().notNull(),
    number: integer().notNull(),
    tool: text().notNull(),
    /** Null for evidence that is older than this column. */
    args: jsonb().$type<ToolArgs>(),
    found: jsonb().$type<Omit<Evidence, "reading"> & { signs?: Pick<Sign, "kind" | "service">[] }>().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.number] })],
);
