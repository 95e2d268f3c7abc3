import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";

/** The playbooks in force that are not files. */
export const storedPlaybooks = pgTable(
  "stored_playbooks",
  {
    /** Whoever put it here and will take it away, such as `lesson:3` or `plugin:NAME`. */
    owner: text().notNull(),
    name: text().notNull(),
    toml: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.owner, table.name] })],
);
