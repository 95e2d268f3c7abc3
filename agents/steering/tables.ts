import { integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";

/** The latest question with choices that was put in each session. */
export const questions = pgTable("questions", {
  sessionId: uuid().primaryKey(),
  /** Short enough for a button's command. */
  code: text().notNull(),
  agent: text().notNull(),
  question: text().notNull(),
  choices: jsonb().$type<string[]>().notNull(),
  /** A message numbered above this came after the question, and so replied to it. */
  afterSeq: integer().notNull(),
});

/** The last run that each person was told they are waiting behind. */
export const queueNotices = pgTable(
  "queue_notices",
  { sessionId: uuid().notNull(), actorId: text().notNull(), runId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.sessionId, table.actorId] })],
);
