import { index, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Address } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { instant } from "../../core/db/columns.ts";

/** Outstanding `/pair` and `/link` codes. Redeeming one deletes it. */
export const codes = pgTable("codes", {
  code: text().primaryKey(),
  purpose: text({ enum: ["pair", "link"] }).notNull(),
  sessionId: uuid().notNull(),
  issuedBy: jsonb().$type<Actor>().notNull(),
  issuedIn: jsonb().$type<Address>().notNull(),
  expiresAt: instant().notNull(),
});

/** The session that a chat's messages go to, by `/pair`. */
export const pairings = pgTable(
  "pairings",
  { channel: text().notNull(), chat: text().notNull(), sessionId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.channel, table.chat] }), index().on(table.sessionId)],
);

/** The incident that one person's messages in one chat go to, by `/focus`. */
export const focuses = pgTable(
  "focuses",
  { channel: text().notNull(), chat: text().notNull(), user: text().notNull(), sessionId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.channel, table.chat, table.user] })],
);
