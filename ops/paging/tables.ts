import { integer, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** One row for each policy of each incident whose page is unanswered. */
export const escalations = pgTable(
  "escalations",
  {
    incidentId: integer().notNull(),
    policy: text().notNull(),
    /** The page that this follows. When the incident has another, it starts over. */
    pagedAt: instant().notNull(),
    /** The people paged in this round. The last is the one whose turn it is. */
    paged: jsonb().$type<string[]>().notNull(),
    /** Which of their accounts was last messaged; null while they have only been mentioned. */
    account: integer(),
    /** The tag of the last posting, until it is known whether it got through. */
    awaiting: uuid(),
    /** The tags of its latest postings, which the next to the same chat replaces. */
    tags: jsonb().$type<string[]>().notNull().default([]),
    dueAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.incidentId, table.policy] })],
);

export type Escalation = typeof escalations.$inferSelect;
