import { boolean, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes } from "../../../core/db/columns.ts";
import { sessions } from "../../../core/sessions/tables.ts";

/** Regular files only. A folder is no more than the start of its files' paths. */
export const workspaceFiles = pgTable(
  "workspace_files",
  {
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    path: text().notNull(),
    content: bytes().notNull(),
    executable: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.path] })],
);
