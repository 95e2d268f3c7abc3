import { integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Table } from "../config/table.ts";
import { instant } from "../db/columns.ts";

/** A digest of what the files say, by section. */
type Digests = Record<string, string>;

/** `[section.id]` tables that were made through the API or in a chat. */
export const configEntries = pgTable(
  "config_entries",
  {
    section: text().notNull(),
    id: text().notNull(),
    /** As a file would have it. Not jsonb, which would sort its keys. */
    written: json().$type<Table>().notNull(),
    /** The revision of its last change, so one that is deleted and made again repeats no version. */
    version: integer().notNull(),
    /** The revision that made it, which is its place in its section. */
    position: integer().notNull(),
    /** An `Actor.id`. */
    madeBy: text().notNull(),
    /** The file that took over its id. Removing it from there must not bring this one back. */
    replacedBy: text(),
    /** What admins were last told is wrong with it. */
    told: text(),
  },
  (table) => [primaryKey({ columns: [table.section, table.id] })],
);

/** One row, which every process follows and every change locks. */
export const configState = pgTable("config_state", {
  id: integer().primaryKey().default(1),
  /** Rises with each edit and each reload. */
  revision: integer().notNull().default(0),
  /** The revision at which the files were last to be read again. */
  reloadedAt: integer().notNull().default(0),
  /** Those of the process that was last asked to reload, or of the gateway that started since. */
  digests: json().$type<Digests>().notNull().default({}),
});

/** How each process of a cluster fared with the last reload. */
export const configProcesses = pgTable("config_processes", {
  id: uuid().primaryKey(),
  /** Its role, host and process id. */
  name: text().notNull(),
  reloadedAt: integer().notNull(),
  digests: json().$type<Digests>().notNull(),
  /** Why it kept its earlier files. */
  problem: text(),
  needsRestart: json().$type<string[]>().notNull(),
  seenAt: instant().notNull(),
});
