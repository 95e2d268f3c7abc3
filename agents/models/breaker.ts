import type { Clock } from "../../core/util/clock.ts";

/** After `failures` in a row, refuses for `restMs`, then lets one trial through. A success ends the trouble. */
export class Breaker {
  readonly #clock: Clock;
  readonly #failures: number;
  readonly #restMs: number;
  #inARow = 0;
  #restsUntil = 0;

  constructor(clock: Clock, { failures, restMs }: { failures: number; restMs: number }) {
    this.#clock = clock;
    this.#failures = failures;
    this.#restMs = restMs;
  }

  /** Unlike `admits`, this does not use up the trial. */
  get resting(): boolean {
    return this.#inARow >= this.#failures && this.#clock.now().getTime() < this.#restsUntil;
  }

  admits(): boolean {
    if (this.resting) return false;
    this.#rest();
    return true;
  }

  succeeded(): void {
    this.#inARow = 0;
  }

  failed(): void {
    this.#inARow++;
    this.#rest();
  }

  #rest(): void {
    this.#restsUntil = this.#clock.now().getTime() + this.#restMs;
  }
}
