import { and, eq, lt, ne } from "drizzle-orm";
import { isIn, isLive } from "../../core/outbox/live-pages.ts";
import { withdraw } from "../../core/outbox/reach.ts";
import { type Delivery, outbox } from "../../core/outbox/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { addressOf, replaces } from "./deliveries.ts";

/** For this long, the news of a refused page's incident waits for it, so that it is read in order. */
const KEEPS_ORDER_MS = MINUTE_MS;

function waitsFor(next: Delivery, page: Delivery, now: Date): boolean {
  if (page.sessionId === null || next.sessionId !== page.sessionId || next.position < page.position) return false;
  const sharesItsDigest = page.kind === "alert" && page.endings !== null && next.endings !== null;
  const isEarly = later(page.failingSince ?? now, KEEPS_ORDER_MS) > now;
  return isEarly || sharesItsDigest || next.onlyAsEdit || replaces(next, page);
}

/**
 * Pages that were refused with a code that we do not know. The trouble may be the page's own, so between its tries
 * its chat goes on without it. A restart forgets them until their next try.
 */
export class SetAside {
  readonly #runtime: Runtime;
  readonly #pages = new Map<string, { chat: string; dueAt: Date }>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  add({ id, chat }: Delivery, dueAt: Date): void {
    this.#pages.set(id, { chat, dueAt });
  }

  /** How many of a chat's pages wait for their next try. */
  countIn(chat: string): number {
    for (const [id, { dueAt }] of this.#pages) if (dueAt <= this.#runtime.clock.now()) this.#pages.delete(id);
    return [...this.#pages.values()].filter((page) => page.chat === chat).length;
  }

  /** The queue without them, and without what must not pass them. */
  skipIn(queue: Delivery[]): Delivery[] {
    const now = this.#runtime.clock.now();
    const waiting = queue.filter(({ id, dueAt }) => this.#pages.has(id) && dueAt > now);
    return queue.filter((next) => !waiting.some((page) => next === page || waitsFor(next, page, now)));
  }

  /** Once an incident's new page has gone past word of its end, that word would call it over while it is on. */
  async withdrawPassedBy(page: Delivery): Promise<void> {
    const { kind, sessionId, position } = page;
    if (kind !== "alert" || !sessionId || this.#pages.size === 0) return;
    // Only an incident that pages again makes its recovery live.
    const isFormerEnd = and(eq(outbox.sessionId, sessionId), isLive, ne(outbox.kind, "alert"));
    const isPassed = and(isIn(addressOf(page)), lt(outbox.position, position));
    await transact(this.#runtime, (tx) =>
      withdraw(tx, and(isFormerEnd, isPassed), "its incident has paged again"),
    ).catch((err) =>
      this.#runtime.log.warn({ err }, "Could not withdraw an outdated recovery; the page goes out all the same"),
    );
  }
}
