import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** Every message already taken in, since platforms deliver again, some hours later. */
export const received = pgTable(
  "received",
  { channel: text().notNull(), id: text().notNull(), at: instant().notNull() },
  (table) => [primaryKey({ columns: [table.channel, table.id] })],
);
