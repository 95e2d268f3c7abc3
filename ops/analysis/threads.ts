import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import { MINUTE_MS } from "../../core/util/clock.ts";

const MOST_THREADS = 4;

let pool: Promise<Piscina> | undefined;

/** One core is left to the main thread, which sends the pages, and on Linux it comes first for the others too. */
async function startPool(): Promise<Piscina> {
  const { Piscina } = await import("piscina");
  const maxThreads = Math.max(1, Math.min(MOST_THREADS, availableParallelism() - 1));
  return new Piscina({ minThreads: 0, maxThreads, idleTimeout: 30 * MINUTE_MS, niceIncrement: 10 });
}

/**
 * Makes a pure function run on another thread. `work` must be exported under its own name by the module at
 * `moduleUrl`, which that thread loads, so the module should import little. Input and result are copied.
 */
export function offThread<Input, Result>(moduleUrl: string, work: (input: Input) => Result) {
  return async (input: Input): Promise<Awaited<Result>> => {
    pool ??= startPool();
    return (await pool).run(input, { filename: moduleUrl, name: work.name });
  };
}
