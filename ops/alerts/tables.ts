import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";
import type { Alert } from "./alert.ts";

/** Each request from an alert source, stored before it is answered and handled afterwards. */
export const alertDeliveries = pgTable(
  "alert_deliveries",
  {
    id: serial().primaryKey(),
    source: text().notNull(),
    /** The parsed alerts as JSON, or the body of a request that could not be parsed. Redacted. */
    content: text().notNull(),
    alertCount: integer().notNull().default(0),
    /** It ends nothing, so it can be handled together with others. */
    onlyFiring: boolean().notNull().default(false),
    /** A few critical alerts, which must not wait behind a flood. */
    urgent: boolean().notNull().default(false),
    state: text({ enum: ["pending", "handled", "unreadable", "failed"] }).notNull(),
    error: text(),
    /** Tries that ended in a fault which may pass, and when the next is due. */
    attempts: integer().notNull().default(0),
    retryAt: instant(),
    traceId: text().notNull(),
    receivedAt: instant().notNull(),
  },
  (table) => [
    index().on(table.id).where(sql`${table.state} = 'pending'`),
    index("alert_deliveries_trouble_index").on(table.receivedAt).where(sql`${table.state} in ('unreadable', 'failed')`),
  ],
);

/** The latest beat of each Watchdog that is alive. */
export const watchdogs = pgTable(
  "watchdogs",
  {
    source: text().notNull(),
    identity: text().notNull(),
    alert: jsonb().$type<Alert>().notNull(),
    firstHeardAt: instant().notNull(),
    heardAt: instant().notNull(),
    gapsMs: jsonb().$type<number[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.source, table.identity] })],
);
