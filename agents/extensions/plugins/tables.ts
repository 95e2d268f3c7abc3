import { boolean, foreignKey, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { bytes, instant } from "../../../core/db/columns.ts";
import type { Contents } from "./layout/contents.ts";

export const plugins = pgTable("plugins", {
  name: text().primaryKey(),
  /** The revision that an admin agreed to. Only this one ever runs. */
  current: text(),
  /** The revision that waits for an admin. */
  pending: text(),
  enabled: boolean().notNull().default(false),
  agreedBy: text(),
  agreedAt: instant(),
});

export const pluginRevisions = pgTable(
  "plugin_revisions",
  {
    plugin: text()
      .notNull()
      .references(() => plugins.name, { onDelete: "cascade" }),
    /** A digest of the files and of what was read from them. */
    revision: text().notNull(),
    source: text().notNull(),
    commit: text(),
    /** Read once, so that what runs is what the admin saw, also after Dutyroom has learned to read more. */
    contents: json().$type<Contents>().notNull(),
    fetchedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.plugin, table.revision] })],
);

/** They are rows because processes share no disk. */
export const pluginFiles = pgTable(
  "plugin_files",
  {
    plugin: text().notNull(),
    revision: text().notNull(),
    path: text().notNull(),
    executable: boolean().notNull(),
    digest: text().notNull(),
    content: bytes().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.plugin, table.revision, table.path] }),
    foreignKey({
      name: "plugin_files_revision_fk",
      columns: [table.plugin, table.revision],
      foreignColumns: [pluginRevisions.plugin, pluginRevisions.revision],
    }).onDelete("cascade"),
  ],
);

export type PluginRow = typeof plugins.$inferSelect;
export type Revision = typeof pluginRevisions.$inferSelect;
