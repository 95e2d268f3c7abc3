import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../../core/db/columns.ts";

/** When admins last heard that a source's deliveries were not read, and up to which one. */
export const unreadNotices = pgTable("unread_notices", {
  source: text().primaryKey(),
  deliveryId: bigint({ mode: "number" }).notNull(),
  toldAt: instant().notNull(),
});
