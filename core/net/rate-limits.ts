import { type Clock, MINUTE_MS, SECOND_MS } from "../util/clock.ts";
import { Refusal } from "../util/errors.ts";

/** Answered with 429 and `Retry-After`. */
export class TooFast extends Refusal {
  readonly waitSeconds: number;

  constructor(message: string, waitSeconds: number) {
    super(429, "rate_limited", message);
    this.waitSeconds = waitSeconds;
  }
}

/** A token bucket for each sender, holding a minute's worth. It is in memory, so each gateway counts for itself. */
export class RateLimits {
  readonly #clock: Clock;
  readonly #buckets = new Map<string, { left: number; atMs: number }>();
  #tidiedAtMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Counts one request and returns 0, or returns the seconds until there is room for one. */
  take(id: string, perMinute: number): number {
    const atMs = this.#clock.now().getTime();
    this.#forgetFull(atMs);
    const before = this.#buckets.get(id) ?? { left: perMinute, atMs };
    const perMs = perMinute / MINUTE_MS;
    const left = Math.min(perMinute, before.left + Math.max(0, atMs - before.atMs) * perMs);
    if (left < 1) return Math.ceil((1 - left) / perMs / SECOND_MS);
    this.#buckets.set(id, { left: left - 1, atMs });
    return 0;
  }

  /** Senders choose their own ids, so there is no end to them. */
  #forgetFull(nowMs: number): void {
    if (nowMs - this.#tidiedAtMs < MINUTE_MS) return;
    this.#tidiedAtMs = nowMs;
    for (const [id, { atMs }] of this.#buckets) if (nowMs - atMs >= MINUTE_MS) this.#buckets.delete(id);
  }
}
