import type { PlatformCapabilities, Rate } from "../../core/chat/capabilities.ts";
import type { Clock } from "../../core/util/clock.ts";

/** How much of each rate may be spent before a call must wait, so that some is always left for the more urgent. */
const SHARES = { page: 1, message: 0.8, draft: 0.5 };
export type Urgency = keyof typeof SHARES;

/** A call reaches the platform a little after we count it, and not always equally late. */
const MARGIN_MS = 100;

class Window {
  readonly #rate: Rate;
  #calls: number[] = [];

  constructor(rate: Rate) {
    this.#rate = rate;
  }

  waitMs(now: number, urgency: Urgency): number {
    const { count, perMs } = this.#rate;
    const allowed = Math.max(1, Math.floor(count * SHARES[urgency]));
    // Calls in the future are from before the clock was set back.
    this.#calls = this.#calls.map((at) => Math.min(at, now));
    const limiting = this.#calls.at(-allowed);
    return limiting === undefined ? 0 : Math.max(0, limiting + perMs + MARGIN_MS - now);
  }

  add(now: number): void {
    this.#calls = [...this.#calls, now].slice(-this.#rate.count);
  }

  isIdle(now: number): boolean {
    return (this.#calls.at(-1) ?? 0) + this.#rate.perMs + MARGIN_MS < now;
  }
}

/** Keeps one account's calls within its platform's rates, for each chat and overall. */
export class Pace {
  readonly #clock: Clock;
  readonly #chatRate: Rate | undefined;
  readonly #account: Window | undefined;
  readonly #chats = new Map<string, Window>();
  readonly #pauses = new Map<string, { from: number; ms: number }>();

  constructor(clock: Clock, { chatRate, accountRate }: Pick<PlatformCapabilities, "chatRate" | "accountRate">) {
    this.#clock = clock;
    this.#chatRate = chatRate;
    this.#account = accountRate && new Window(accountRate);
  }

  /** Counts a call and returns 0, or returns how long to wait before asking again. */
  take(chat: string, urgency: Urgency): number {
    const now = this.#clock.now().getTime();
    if (this.#chatRate && !this.#chats.has(chat)) this.#chats.set(chat, new Window(this.#chatRate));
    const windows = [this.#chats.get(chat), this.#account].filter((window) => window !== undefined);
    const pause = this.#pauses.get(chat);
    if (pause) pause.from = Math.min(pause.from, now);
    const pausedMs = pause ? pause.from + pause.ms - now : 0;
    const waitMs = Math.max(0, pausedMs, ...windows.map((window) => window.waitMs(now, urgency)));
    if (waitMs === 0) for (const window of windows) window.add(now);
    return waitMs;
  }

  /** The platform asked for a pause. It holds for pages too: ignoring one can get a bot blocked for longer. */
  pause(chat: string, ms: number): void {
    this.#pauses.set(chat, { from: this.#clock.now().getTime(), ms });
  }

  forgetIdleChats(): void {
    const now = this.#clock.now().getTime();
    for (const [chat, window] of this.#chats) if (window.isIdle(now)) this.#chats.delete(chat);
    for (const [chat, { from, ms }] of this.#pauses) if (from + ms < now) this.#pauses.delete(chat);
  }
}
