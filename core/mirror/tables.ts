import { sql } from "drizzle-orm";
import { bigint, index, jsonb, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../db/columns.ts";
import type { MirrorEvent } from "./events.ts";

export const events = pgTable(
  "events",
  {
    id: serial().primaryKey(),
    /** The event's place in the mirror, given by the sequencer once it has committed. */
    seq: bigint({ mode: "number" }),
    sessionId: uuid(),
    traceId: text(),
    at: instant().notNull(),
    event: jsonb().$type<MirrorEvent>().notNull(),
  },
  (table) => [
    uniqueIndex().on(table.seq).where(sql`${table.seq} is not null`),
    index().on(table.id).where(sql`${table.seq} is null`),
    index().on(table.sessionId, table.seq).where(sql`${table.seq} is not null`),
  ],
);
