import { bigint, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { AuditEntry } from "./audit.ts";

/** No foreign keys: the log outlives what it describes, and appending must wait for no other row's lock. */
export const auditLog = pgTable("audit_log", {
  /** From 1, with no gaps. */
  seq: bigint({ mode: "number" }).primaryKey(),
  entry: jsonb().$type<AuditEntry & { at: string; traceId?: string }>().notNull(),
  /** Null where the writer had no key. */
  keyId: text(),
  /** The `mac` of the entry before. */
  previous: text().notNull(),
  mac: text().notNull(),
});

export type AuditRow = typeof auditLog.$inferSelect;
