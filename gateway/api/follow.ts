import type { Progress } from "../../core/bus/signals.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { type Fact, type RunRecord, readRecord } from "./record.ts";
import type { Reply } from "./reply.ts";
import type { ApiRun } from "./runs.ts";

/** Progress is live and may be lost. Facts are stored. */
export type RunEvent = Progress | Fact;

export interface Following {
  signal: AbortSignal;
  /** A fact comes with the cursor that resumes after it. */
  onEvent?: (event: RunEvent, cursor?: string) => void;
  after?: string;
  /** Whether to tell of each `step`. */
  steps?: boolean;
}

export type Ended = RunRecord & { reply: Reply };

/**
 * Follows a run to its end, on whichever process it is. Leaving does not stop it.
 * Call it as soon as the run is started, with no `await` between, to hear its first words.
 */
export async function followRun(
  { db, bus }: Runtime,
  run: ApiRun,
  { signal, onEvent, after, steps = false }: Following,
): Promise<Ended> {
  const told = new Set(after ? after.split(",") : []);
  const isOurs = (ref?: string) => ref === run.id && run.approval !== "outcome";
  let lookAgain = () => {};
  const wake = () => lookAgain();
  const poll = setInterval(wake, SECOND_MS);
  signal.addEventListener("abort", wake);
  const unsubscribes = [
    bus.subscribe("outbox", (signal) => signal.sessionId === run.sessionId && wake()),
    bus.subscribe("progress", ({ origin, progress }) => isOurs(origin.ref) && onEvent?.(progress)),
  ];
  try {
    for (;;) {
      const news = new Promise<void>((resolve) => {
        lookAgain = resolve;
      });
      signal.throwIfAborted();
      const { reply, ...record } = await readRecord(db, run, steps);
      for (const [key, fact] of record.facts) {
        if (!told.has(key)) onEvent?.(fact, [...told.add(key)].join(","));
      }
      if (reply) return { ...record, reply };
      await news;
    }
  } finally {
    clearInterval(poll);
    signal.removeEventListener("abort", wake);
    for (const unsubscribe of unsubscribes) unsubscribe();
  }
}
