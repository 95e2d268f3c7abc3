import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, serial } from "../../core/db/columns.ts";

/** A message that an API client sent, by which it follows, steers and stops the work. */
export const apiRuns = pgTable(
  "api_runs",
  {
    /** The message's `ref`. */
    id: uuid().primaryKey(),
    position: serial(),
    actorId: text().notNull(),
    sessionId: uuid().notNull(),
    /** The client's name for the conversation. */
    session: text().notNull(),
    /** Its place in the session's inbox. Null for a command that needed no agent. */
    seq: integer(),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.actorId, table.position)],
);
