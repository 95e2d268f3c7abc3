import { setMaxListeners } from "node:events";
import { formatDuration } from "./clock.ts";

type Source = AbortSignal | undefined;
type Work<T> = (signal: AbortSignal) => Promise<T>;

/** Not 0, which means the same to Node but makes undici throw on Node 20. */
const ANY_NUMBER = Number.POSITIVE_INFINITY;

export class TimedOut extends Error {}

/**
 * Gives `work` a signal that aborts with any of `sources` for as long as it lasts, so a response's body is
 * read within it.
 *
 * `AbortSignal.any` does not serve on Node 20: its signal is kept for good by a listener that nobody removes, a
 * long-lived source remembers each one made from it, and an `AbortSignal.timeout` source can be collected unfired.
 */
export async function withSignal<T>(sources: Source[], work: Work<T>): Promise<T> {
  const controller = new AbortController();
  const follow = () => {
    const cause = sources.find((source) => source?.aborted);
    if (cause) controller.abort(cause.reason);
  };
  follow();
  // Node takes over ten listeners for a leak, but calls made side by side share a signal.
  setMaxListeners(ANY_NUMBER, controller.signal, ...sources.filter((source) => source !== undefined));
  for (const source of sources) source?.addEventListener("abort", follow);
  try {
    return await work(controller.signal);
  } finally {
    for (const source of sources) source?.removeEventListener("abort", follow);
  }
}

/** The signal follows `caller`, and aborts with a `TimedOut` after `timeoutMs`. It is for `work` to heed it. */
export async function withTimeout<T>(timeoutMs: number, caller: Source, work: Work<T>): Promise<T> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new TimedOut(`no answer within ${formatDuration(timeoutMs)}`)), timeoutMs);
  try {
    return await withSignal([caller, late.signal], work);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * As `withTimeout`, but leaves behind `work` that ignores its signal. The signal aborts however the work ends, so a
 * connection tied to it is never left open.
 */
export function withDeadline<T>(timeoutMs: number, caller: Source, work: Work<T>): Promise<T> {
  return withTimeout(timeoutMs, caller, (signal) => {
    const end = new AbortController();
    setMaxListeners(ANY_NUMBER, end.signal);
    return new Promise<T>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => {
        reject(signal.reason);
        end.abort(signal.reason);
      });
      work(end.signal).then(resolve, reject);
    }).finally(() => end.abort());
  });
}
