import { integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";
import type { Sign } from "../tools/signs.ts";
import type { Evidence, ToolArgs } from "../tools/tool.ts";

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
