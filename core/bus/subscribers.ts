import { AsyncResource } from "node:async_hooks";
import type { Log } from "../util/log.ts";
import type { Bus } from "./bus.ts";
import type { Signal } from "./signals.ts";

/** The listeners in this process. One that fails troubles neither the sender nor the others. */
export function createSubscribers(log: Log) {
  const listeners = new Set<(signal: Signal) => Promise<void>>();

  const subscribe: Bus["subscribe"] = (type, listener) => {
    const isWanted = (signal: Signal): signal is Signal & { type: typeof type } => signal.type === type;
    // Bound, so that a listener never finds itself inside the sender's transaction.
    const hear = AsyncResource.bind(async (signal: Signal) => (isWanted(signal) ? listener(signal) : undefined));
    listeners.add(hear);
    return () => listeners.delete(hear);
  };

  // Deferred, so that a signal published by a listener cannot overtake the one being delivered.
  const deliver = (signal: Signal) =>
    queueMicrotask(() => {
      for (const hear of listeners) hear(signal).catch((err) => log.error({ err }, "A signal's listener failed"));
    });

  return { subscribe, deliver, clear: () => listeners.clear() };
}
