import type { RunEnding } from "../chat/message.ts";
import { defineJob } from "../jobs/jobs.ts";
import type { Tx } from "../runtime/runtime.ts";
import type { Errand } from "../sessions/input.ts";
import type { Phrase } from "../tools/signs.ts";

export interface ErrandResult {
  id: string;
  sessionId: string;
  ending: RunEnding;
  /** Markdown, with the service's footnotes in each language. */
  text: Phrase;
  /** The part of `text` that is the model's own. */
  words?: string;
  /** Why the model gave none, in plain text. */
  whyNoWords?: Phrase;
  /** One of its checks failed. */
  couldNotLook?: boolean;
}

/** The job that takes the results of the errands which name it as their `reader`. */
export const errandResults = (reader: string) => defineJob<ErrandResult>(reader);

export const handBack = (tx: Tx, { reader, id }: Errand, result: Omit<ErrandResult, "id">): Promise<void> =>
  errandResults(reader).schedule(tx, tx.redact({ id, ...result }), { sessionId: result.sessionId });
