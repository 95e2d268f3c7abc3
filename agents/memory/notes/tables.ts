import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../../core/db/columns.ts";

export const memoryNotes = pgTable(
  "memory_notes",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    /** `team`, or the id of the actor whose personal note it is. */
    owner: text().notNull(),
    text: text().notNull(),
    createdBy: text().notNull(),
    createdAt: instant().notNull(),
    editedBy: text(),
    editedAt: instant(),
  },
  (table) => [index().on(table.owner, table.id)],
);

export type Note = typeof memoryNotes.$inferSelect;
