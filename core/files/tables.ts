import { pgTable, text, uuid } from "drizzle-orm/pg-core";
import { bytes, instant } from "../db/columns.ts";

/** Attachments and images. They are rows because processes share no disk. */
export const files = pgTable("files", {
  id: uuid().primaryKey().defaultRandom(),
  name: text().notNull(),
  /** `text/plain` (UTF-8, redacted) or an image type. Null, like `content`, until the file has been fetched. */
  mediaType: text(),
  content: bytes(),
  /** Why it will never have content. */
  error: text(),
  /** Until then anyone who has its id may read it: the link that stands in for an image. */
  publicUntil: instant(),
  createdAt: instant().notNull(),
});

export type StoredFile = typeof files.$inferSelect;
