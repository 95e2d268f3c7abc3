import { bigint, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../db/columns.ts";
import type { MirrorEvent } from "./events.ts";

export const events = pgTable(
  "events",
  {
    seq: bigint({ mode: "number" }).primaryKey(),
    sessionId: uuid(),
    traceId: text(),
    at: instant().notNull(),
    event: jsonb().$type<MirrorEvent>().notNull(),
  },
  (table) => [index().on(table.sessionId, table.seq)],
);
