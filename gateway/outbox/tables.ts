import { boolean, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";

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
