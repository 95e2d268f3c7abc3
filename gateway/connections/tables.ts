import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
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
