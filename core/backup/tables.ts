import { boolean, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";

/** What a restore, or the loss of the audit key, leaves for later starts. The one row goes once both parts are done. */
export const restores = pgTable("restores", {
  backupAt: instant().primaryKey(),
  /** What was under way at the backup has been voided, and its chats told. */
  isVoided: boolean().notNull().default(false),
  /** The key that signed the audit log, and that it waits for. */
  keyId: text(),
});
