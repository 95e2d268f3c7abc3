import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";
import type { Evidence } from "../../core/tools/tool.ts";
import type { Language } from "../../core/util/language.ts";
import type { Summary } from "./request.ts";
import type { Sheet } from "./sheet.ts";

export const reports = pgTable(
  "reports",
  {
    id: uuid().primaryKey(),
    /** What the list pages by. */
    number: serial().unique(),
    name: text().notNull(),
    playbook: text(),
    timezone: text().notNull(),
    dueAt: instant().notNull(),
    late: boolean().notNull(),
    isPrivate: boolean().notNull().default(false),
    sessionId: uuid().notNull(),
    sheets: jsonb().$type<Record<Language, Sheet>>().notNull(),
    summary: jsonb().$type<Summary>(),
    /** A copy, since the session goes on, and may be deleted first. */
    evidence: jsonb().$type<(Omit<Evidence, "reading"> & { number: number; tool: string })[]>().notNull().default([]),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.name, table.number), index().on(table.createdAt)],
);

export type Report = typeof reports.$inferSelect;

/** One row, and only in a cluster that has no audit key. */
export const reportKeys = pgTable("report_keys", { id: integer().primaryKey(), secret: text().notNull() });
