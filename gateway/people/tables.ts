import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** Senders who were turned away, so that each is told once. */
export const accessRequests = pgTable(
  "access_requests",
  {
    channel: text().notNull(),
    user: text().notNull(),
    name: text().notNull(),
    chat: text().notNull(),
    at: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.channel, table.user] })],
);
