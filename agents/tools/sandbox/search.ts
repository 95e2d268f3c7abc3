import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { TimedOut, withTimeout } from "../../../core/util/abort.ts";
import { formatDuration, SECOND_MS } from "../../../core/util/clock.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { compilePattern } from "../../../core/util/pattern.ts";

interface Search {
  pattern: string;
  ignoreCase: boolean;
  files: { path: string; text: string }[];
  maxMatches: number;
}

export interface Match {
  path: string;
  lineNumber: number;
  line: string;
}

const SEARCH_MS = 3 * SECOND_MS;

/** @offThread The thread loads this module, and calls it by name. */
export function findMatches({ pattern, ignoreCase, files, maxMatches }: Search): Match[] {
  const { occursIn } = compilePattern(pattern, { ignoreCase });
  const matches: Match[] = [];
  for (const { path, text } of files) {
    for (const [at, line] of text.split("\n").entries()) {
      if (occursIn(line)) matches.push({ path, lineNumber: at + 1, line });
      if (matches.length === maxMatches) return matches;
    }
  }
  return matches;
}

const THREAD = `import { parentPort, workerData } from "node:worker_threads";
  const { findMatches } = await import(workerData);
  parentPort.once("message", (search) => parentPort.postMessage(findMatches(search)));
  parentPort.postMessage("ready");`;

/** Even in linear time, a large pattern on a full workspace would hold up the process. A thread of its own can be ended. */
export async function searchInThread(search: Search, signal: AbortSignal): Promise<Match[]> {
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(THREAD)}`), {
    workerData: import.meta.url,
  });
  try {
    await once(worker, "message", { signal });
    worker.postMessage(search);
    const [matches] = await withTimeout(SEARCH_MS, signal, (within) => once(worker, "message", { signal: within }));
    return matches;
  } catch (error) {
    if (signal.aborted || !(error instanceof Error && error.cause instanceof TimedOut)) throw error;
    throw new Refusal(
      413,
      "slow_pattern",
      `The search was stopped after ${formatDuration(SEARCH_MS)}. Use a simpler pattern.`,
    );
  } finally {
    await worker.terminate();
  }
}
