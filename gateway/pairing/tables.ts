import { jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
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
