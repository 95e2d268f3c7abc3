import { index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";
import type { ErrandResult } from "./errands.ts";

/** Results that their reader has yet to take. */
export const errandResults = pgTable(
  "errand_results",
  {
    runId: uuid().primaryKey(),
    reader: text().notNull(),
    result: jsonb().$type<ErrandResult>().notNull(),
    endedAt: instant().notNull(),
  },
  (table) => [index().on(table.reader, table.endedAt)],
);
