import { boolean, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";
import type { Layer } from "./layers.ts";
import type { Span } from "./spans.ts";

/** Those made from chat, the API or a tool. The config's own are copied to `copiedShifts`. */
export const overrides = pgTable(
  "rota_overrides",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    rota: text().notNull(),
    person: text().notNull(),
    from: instant().notNull(),
    until: instant().notNull(),
    by: text().notNull(),
  },
  (table) => [index().on(table.rota, table.until)],
);

export type Override = typeof overrides.$inferSelect;

export const rotaStates = pgTable("rota_states", {
  rota: text().primaryKey(),
  /** Who took over at the last hand-over that was announced, and when. */
  person: text().notNull(),
  since: instant().notNull(),
  /** Left for the next hand-over note. */
  notes: jsonb().$type<{ by: string; text: string }[]>().notNull(),
  calendarToken: text().notNull(),
  /** The turns that people have been reminded of, each with the time after which it can be forgotten. */
  reminded: jsonb().$type<Record<string, number>>().notNull().default({}),
  warnedGaps: jsonb().$type<Span[]>().notNull().default([]),
});

export type RotaState = typeof rotaStates.$inferSelect;

/** What a rota's layers were from each time on. Only a version that has yet to begin is ever replaced. */
export const versions = pgTable(
  "rota_versions",
  {
    rota: text().notNull(),
    from: instant().notNull(),
    layers: jsonb().$type<Layer[]>().notNull(),
    /** The config's `from`. Once it has been acted on, it does not hurry later edits. */
    statedDay: text(),
    /** The config had no such rota. */
    isRemoved: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.rota, table.from] })],
);

export type Version = typeof versions.$inferSelect;

/** The config's overrides and a feed's events, copied so that an edit of either leaves the past alone. */
export const copiedShifts = pgTable(
  "rota_copied_shifts",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    rota: text().notNull(),
    origin: text().$type<"config" | "feed">().notNull(),
    person: text().notNull(),
    /** It holds from `from`, which is later if it was copied late. */
    writtenFrom: instant().notNull(),
    from: instant().notNull(),
    until: instant().notNull(),
    /** The people of the feed's next events, who are this one's backup and reserves. */
    followers: jsonb().$type<string[]>().notNull(),
  },
  (table) => [index().on(table.rota, table.until)],
);

export type CopiedShift = typeof copiedShifts.$inferSelect;

export const NOT_TRIED = "";

export const feeds = pgTable("rota_feeds", {
  rota: text().primaryKey(),
  /** A hash of the settings with which it was last tried, or `NOT_TRIED`. */
  settings: text().notNull(),
  triedAt: instant().notNull(),
  fetchedAt: instant(),
  /** Why the last try failed. */
  problem: text(),
  /** The titles of the events that name nobody, of which admins have been told. */
  unmatched: jsonb().$type<string[]>().notNull().default([]),
  people: jsonb().$type<string[]>().notNull().default([]),
  /** The end of a running shift that the feed gives to somebody else. */
  heldUntil: instant(),
});

/** A person who is away is skipped in every rota. */
export const absences = pgTable(
  "rota_absences",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    person: text().notNull(),
    from: instant().notNull(),
    until: instant().notNull(),
    /** Null for somebody who left the config while a rota still held time for them. */
    by: text(),
  },
  (table) => [index().on(table.until)],
);

export type Absence = typeof absences.$inferSelect;

/** Requests that await an answer. One that is accepted becomes overrides. */
export const swaps = pgTable("rota_swaps", {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  rota: text().notNull(),
  asker: text().notNull(),
  colleague: text().notNull(),
  /** The asker's times that the colleague would take, and the colleague's that the asker would take in return. */
  gives: jsonb().$type<Span[]>().notNull(),
  takes: jsonb().$type<Span[]>().notNull(),
  expiresAt: instant().notNull(),
});

export type Swap = typeof swaps.$inferSelect;
