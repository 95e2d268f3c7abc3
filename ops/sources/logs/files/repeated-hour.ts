import { HOUR_MS, MINUTE_MS } from "../../../../core/util/clock.ts";
import type { Entry } from "../../../analysis/log-lines/entries.ts";

/**
 * When the clocks are put back, an hour's times come twice. A log is in order, so each of them is the later one unless
 * that would put it after the line below, or after the file was written.
 */
export class RepeatedHour {
  readonly #held: Entry[] = [];
  readonly #emit: (entry: Entry) => void;

  constructor(emit: (entry: Entry) => void) {
    this.#emit = emit;
  }

  add(entry: Entry): void {
    if (entry.isRepeated || (this.#held.length > 0 && entry.timeMs === undefined)) return void this.#held.push(entry);
    if (this.#held.length > 0) this.release(entry.timeMs ?? 0);
    this.#emit(entry);
  }

  /** `nextMs` is the time of what follows. */
  release(nextMs: number): void {
    let latestMs = nextMs;
    for (const entry of this.#held.toReversed()) {
      if (entry.timeMs === undefined) continue;
      if (entry.timeMs + HOUR_MS <= latestMs + MINUTE_MS) entry.timeMs += HOUR_MS;
      latestMs = entry.timeMs;
    }
    for (const entry of this.#held.splice(0)) this.#emit(entry);
  }
}
