import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../../core/db/columns.ts";

/** What the search index holds of each knowledge base. */
export const knowledgeFiles = pgTable(
  "knowledge_files",
  { base: text().notNull(), file: text().notNull(), digest: text().notNull(), indexedAt: instant().notNull() },
  (table) => [primaryKey({ columns: [table.base, table.file] })],
);
