import { boolean, foreignKey, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Origin } from "../../../core/chat/address.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import { bytes, instant, serial } from "../../../core/db/columns.ts";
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

/** A `/plugin` command that needs the network, which its own transaction must not wait for. */
export const pluginRequests = pgTable("plugin_requests", {
  id: serial().primaryKey(),
  action: text({ enum: ["install", "update", "browse"] }).notNull(),
  args: text().notNull(),
  actor: json().$type<Actor>().notNull(),
  origin: json().$type<Origin>().notNull(),
  sessionId: uuid().notNull(),
});

export type PluginRow = typeof plugins.$inferSelect;
export type Revision = typeof pluginRevisions.$inferSelect;
export type PluginRequest = typeof pluginRequests.$inferSelect;
