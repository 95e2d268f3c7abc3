import { jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { RunEnding } from "../chat/message.ts";
import { instant } from "../db/columns.ts";
import type { ToolCall } from "../sessions/conversation.ts";

export interface ResultDetails {
  /** The model's own words, without the service's footnotes. */
  words?: string;
  /** The model's output limit ended them. */
  cutOff?: boolean;
  /** Calls to the client's own tools, which it is to make. */
  calls?: ToolCall[];
}

/** How each run that an API client can follow has ended. */
export const runResults = pgTable("run_results", {
  runId: uuid().primaryKey(),
  ending: text().$type<RunEnding>().notNull(),
  /** Markdown, with no heading. */
  text: text().notNull(),
  details: jsonb().$type<ResultDetails>().notNull(),
  endedAt: instant().notNull(),
});
