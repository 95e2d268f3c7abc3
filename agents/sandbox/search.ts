import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { TimedOut, withTimeout } from "../../core/abort.ts";
import { formatDuration, SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";

interface Search {
  pattern: RegExp;
  files: { path: string; text: string }[];
  maxMatches: number;
}

export interface Match {
  path: string;
  lineNumber: number;
  line: string;
}

const SEARCH_MS = 3 * SECOND_MS;

/** Runs from its own source text, so it may use nothing outside itself. */
function findMatches({ pattern, files, maxMatches }: Search): Match[] {
  const matches: Match[] = [];
  for (const { path, text } of files) {
    for (const [at, line] of text.split("\n").entries()) {
      if (pattern.test(line)) matches.push({ path, lineNumber: at + 1, line });
      if (matches.length === maxMatches) return matches;
    }
  }
  return matches;
}

/** A regular expression can backtrack for years, and only ending its thread interrupts it. */
export async function searchInThread(search: Search, signal: AbortSignal): Promise<Match[]> {
  const source = `const { parentPort, workerData } = require("node:worker_threads");
    parentPort.postMessage((${findMatches})(workerData));`;
  const worker = new Worker(source, { eval: true, execArgv: [], workerData: search });
  try {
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
