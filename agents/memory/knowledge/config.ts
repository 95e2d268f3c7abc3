import { z } from "zod";
import { type ConfigOf, duration, filePath, tablesOf, text } from "../../../core/config/fields.ts";

const knowledgeBase = z
  .strictObject({
    path: filePath.describe("A folder of Markdown, text and HTML files, or with `table`, an SQLite file"),
    table: text.optional().describe("The FTS table in the SQLite file"),
    file_column: text.optional().describe("Names a row in citations. Default: path, file or url, else the rowid"),
    title_column: text.optional().describe("A row's heading. Default: title or heading"),
    refresh: duration.prefault("5s").describe("How often to look for changes"),
  })
  .refine(({ table, file_column, title_column }) => table || !(file_column || title_column), {
    path: ["table"],
    error: "is needed with file_column and title_column, which name columns of an SQLite table",
  });

export type KnowledgeBase = z.output<typeof knowledgeBase>;

export const knowledgeSections = { knowledge_bases: tablesOf(knowledgeBase) };

export type KnowledgeConfig = ConfigOf<typeof knowledgeSections>;
