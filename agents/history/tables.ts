import { bigint, boolean, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import type { View } from "./view.ts";

/** Every turn of every session. Only a session's lease holder appends, so `id` is in order within a session. */
export const history = pgTable(
  "history",
  {
    sessionId: uuid().notNull(),
    id: serial(),
    runId: uuid().notNull(),
    turn: jsonb().$type<Turn>().notNull(),
    /** Its run failed. The agent is not shown it again, in case it was the cause. */
    setAside: boolean().notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.id] })],
);

/** How a session's history is shown to the model. The newest row counts. */
export const views = pgTable(
  "history_views",
  {
    sessionId: uuid().notNull(),
    id: serial(),
    /** The newest turn that it changes, so that it can be withdrawn when that turn is set aside. */
    reach: bigint({ mode: "number" }).notNull(),
    view: jsonb().$type<View>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.id] })],
);

/** Tool results and attachments that are too large to show to a model at once. */
export const results = pgTable("results", {
  id: uuid().primaryKey(),
  sessionId: uuid().notNull(),
  text: text().notNull(),
  createdAt: instant().notNull(),
});
