import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** Every message already taken in, since platforms deliver again, some hours later. */
export const received = pgTable(
  "received",
  { channel: text().notNull(), id: text().notNull(), at: instant().notNull() },
  (table) => [primaryKey({ columns: [table.channel, table.id] })],
);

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
