import { boolean, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

export const CHANNEL_STATES = ["ok", "connecting", "failing", "credentials", "quota"] as const;

/** Written by the gateway that runs the channel, and read by all. */
export const channelHealth = pgTable("channel_health", {
  channel: text().primaryKey(),
  state: text({ enum: CHANNEL_STATES }).notNull(),
  since: instant().notNull(),
  lastError: text(),
  lastErrorAt: instant(),
});

/** What a channel asks to be remembered across restarts. */
export const channelMemory = pgTable(
  "channel_memory",
  { channel: text().notNull(), key: text().notNull(), value: text().notNull() },
  (table) => [primaryKey({ columns: [table.channel, table.key] })],
);

/** A channel's calls in one calendar month (UTC), and what its operators have been told of them. */
export const channelUsage = pgTable(
  "channel_usage",
  {
    channel: text().notNull(),
    month: text().notNull(),
    calls: integer().notNull().default(0),
    warned: boolean().notNull().default(false),
    exhausted: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.channel, table.month] })],
);

export const monthOf = (time: Date): string => time.toISOString().slice(0, 7);
