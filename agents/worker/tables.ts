import { boolean, index, pgTable, uuid } from "drizzle-orm/pg-core";

/** Marks an inbox message as meant for the run ahead of it. Unless that run takes it, it has its turn like any other. */
export const steers = pgTable(
  "steers",
  {
    /** That of the message's own inbox entry. */
    runId: uuid().primaryKey(),
    /** Null once that run has declined it. */
    targetRunId: uuid(),
    /** Where it was said, which is the parent when it waits in an investigation's inbox. */
    saidIn: uuid().notNull(),
    taken: boolean().notNull().default(false),
  },
  (table) => [index().on(table.targetRunId)],
);
