import { bigint, customType, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../db/columns.ts";

export const ENTRY_KINDS = ["document", "incident", "message"] as const;
export type EntryKind = (typeof ENTRY_KINDS)[number];

const tsvector = customType<{ data: string }>({ dataType: () => "tsvector" });

export const searchEntries = pgTable(
  "search_entries",
  {
    id: serial().primaryKey(),
    kind: text({ enum: ENTRY_KINDS }).notNull(),
    /** What it was made from. A long text is several entries with one source. */
    source: text().notNull(),
    /** A message's author, an incident's title, or the headings above a passage. */
    title: text().notNull(),
    text: text().notNull(),
    at: instant().notNull(),
    sessionId: uuid(),
    incident: integer(),
    base: text(),
    file: text(),
    tokens: tsvector().notNull(),
  },
  (table) => [
    // A search probes this once for each shelf, and every probe would read the whole list of pending updates.
    index().using("gin", table.tokens).with({ fastupdate: "off" }),
    index().on(table.kind, table.at),
    index().using("hash", table.source),
  ],
);

/** How many entries of each kind were ever added, and as `mirror`, the `seq` that is indexed. */
export const searchCounters = pgTable("search_counters", {
  name: text().primaryKey(),
  value: bigint({ mode: "number" }).notNull(),
});
