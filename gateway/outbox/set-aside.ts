import { type Clock, later, MINUTE_MS } from "../../core/clock.ts";
import type { Delivery } from "../../core/outbox/tables.ts";

/** For this long, the news of a refused page's incident waits for it, so that it is read in order. */
const KEEPS_ORDER_MS = MINUTE_MS;

/**
 * Pages that were refused with a code that we do not know. The trouble may be the page's own, so between its tries
 * its chat goes on without it. A restart forgets them until their next try.
 */
export class SetAside {
  readonly #clock: Clock;
  readonly #pages = new Map<string, { chat: string; dueAt: Date }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add({ id, chat }: Delivery, dueAt: Date): void {
    this.#pages.set(id, { chat, dueAt });
  }

  /** How many of a chat's pages wait for their next try. */
  countIn(chat: string): number {
    for (const [id, { dueAt }] of this.#pages) if (dueAt <= this.#clock.now()) this.#pages.delete(id);
    return [...this.#pages.values()].filter((page) => page.chat === chat).length;
  }

  /** The queue without them, and without what must not pass them. A rewrite of a page never does. */
  skipIn(queue: Delivery[]): Delivery[] {
    const now = this.#clock.now();
    const waiting = queue.filter(({ id, dueAt }) => this.#pages.has(id) && dueAt > now);
    const waitsFor = (next: Delivery, page: Delivery) =>
      page.sessionId !== null &&
      next.sessionId === page.sessionId &&
      next.position > page.position &&
      (next.onlyAsEdit || later(page.failingSince ?? now, KEEPS_ORDER_MS) > now);
    return queue.filter((next) => !waiting.some((page) => next === page || waitsFor(next, page)));
  }
}
