import { pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "./columns.ts";

/** Work that must have one owner among all processes. */
export const leases = pgTable("leases", {
  name: text().primaryKey(),
  holder: text().notNull(),
  expiresAt: instant().notNull(),
});
