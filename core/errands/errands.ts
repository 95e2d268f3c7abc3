import { asc, eq } from "drizzle-orm";
import type { RunEnding } from "../chat/message.ts";
import { type Runtime, type Tx, transact } from "../runtime/runtime.ts";
import type { Phrase } from "../tools/signs.ts";
import { SECOND_MS } from "../util/clock.ts";
import { errandResults } from "./tables.ts";

/** Marks a task whose result goes to code, such as a schedule, instead of to a chat. */
export interface Errand {
  /** The background job that takes the result. */
  reader: string;
  /** The reader's name for the work. */
  id: string;
}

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

export async function handBack(tx: Tx, runId: string, { reader, id }: Errand, result: Omit<ErrandResult, "id">) {
  await tx.insert(errandResults).values({ runId, reader, result: tx.redact({ id, ...result }), endedAt: tx.now });
  tx.publish({ type: "nudge", job: reader });
}

/** What `take` does commits exactly once for each result. One that fails holds up no other. */
export function onErrandResult(
  runtime: Runtime,
  reader: string,
  take: (tx: Tx, result: ErrandResult) => Promise<void>,
) {
  const takeOnce = (runId: string) =>
    transact(runtime, async (tx) => {
      const [won] = await tx.delete(errandResults).where(eq(errandResults.runId, runId)).returning();
      if (won) await take(tx, won.result);
    });
  runtime.background.add({
    name: reader,
    everyMs: SECOND_MS,
    async run() {
      const ready = await runtime.db
        .select({ runId: errandResults.runId })
        .from(errandResults)
        .where(eq(errandResults.reader, reader))
        .orderBy(asc(errandResults.endedAt));
      const failures: unknown[] = [];
      for (const { runId } of ready) await takeOnce(runId).catch((error: unknown) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    },
  });
}
