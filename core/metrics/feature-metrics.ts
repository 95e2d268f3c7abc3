import type { Runtime } from "../runtime/runtime.ts";
import { SECOND_MS } from "../util/clock.ts";
import type { Backlog, Queue } from "./backlog.ts";
import type { Instruments } from "./instruments.ts";
/** What a feature adds to `/metrics`. Every label is a name from the config or one of a fixed few words. */
export interface FeatureMetrics {
  /** Starts to count what this process does. */
  count?(instruments: Instruments, runtime: Runtime): void;
  /** Reads its tables, during a gateway's scrape. */
  read?(scrape: Scrape): Promise<void>;
}

export interface Scrape extends Pick<Runtime, "db" | "directory">, Pick<Instruments, "gauge"> {
  now: Date;
  /** Reports how much waits, and for how long. */
  queue(labels: { queue: string; channel?: string }, waiting: Queue | Backlog): Promise<void>;
}

/** Two machines' clocks can put an end before its start. */
export const inSeconds = (ms = 0): number => Math.max(0, ms) / SECOND_MS;
