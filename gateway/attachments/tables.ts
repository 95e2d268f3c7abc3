import { integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { Origin } from "../../core/chat/address.ts";
import type { Attachment } from "../../core/chat/channel.ts";
import { instant } from "../../core/db/columns.ts";

/** Attachments still to be fetched. A row goes when its file has content or an error. */
export const downloads = pgTable("downloads", {
  fileId: uuid().primaryKey(),
  channel: text().notNull(),
  attachment: jsonb().$type<Attachment>().notNull(),
  sessionId: uuid().notNull(),
  origin: jsonb().$type<Origin>().notNull(),
  attempts: integer().notNull().default(0),
  dueAt: instant().notNull(),
});
