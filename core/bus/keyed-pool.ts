import { AsyncResource } from "node:async_hooks";

interface Look {
  finished: Promise<void>;
  finish(): void;
}

function newLook(): Look {
  let finish = () => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  return { finished, finish };
}

/** Works on keys in the order asked, a few at a time, and never on one key twice at once. */
export class KeyedPool {
  readonly #concurrency: number;
  readonly #work: (key: string) => Promise<void>;
  readonly #waiting = new Map<string, Look>();
  readonly #active = new Map<string, Look>();
  #closed = false;

  constructor(
    concurrency: number,
    work: (key: string) => Promise<void>,
    onError: (error: unknown, key: string) => void,
  ) {
    this.#concurrency = concurrency;
    // One look serves many callers, so it takes on the trace and the transaction of none.
    this.#work = AsyncResource.bind(async (key: string) => {
      try {
        await work(key);
      } catch (error) {
        onError(error, key);
      }
    });
  }

  /** Resolves once a look that began after this call has ended, well or badly, or was dropped by `close`. */
  run(key: string): Promise<void> {
    if (this.#closed) return Promise.resolve();
    const look = this.#waiting.get(key) ?? newLook();
    this.#waiting.set(key, look);
    queueMicrotask(() => this.#fill());
    return look.finished;
  }

  async idle(): Promise<void> {
    while (this.#active.size + this.#waiting.size > 0) {
      await Promise.all([...this.#active.values(), ...this.#waiting.values()].map((look) => look.finished));
    }
  }

  /** Drops what waits and takes no more. Active looks go on; `idle` waits for them. */
  close(): void {
    this.#closed = true;
    for (const look of this.#waiting.values()) look.finish();
    this.#waiting.clear();
  }

  #fill(): void {
    for (const [key, look] of this.#waiting) {
      if (this.#active.size >= this.#concurrency) return;
      if (this.#active.has(key)) continue;
      this.#waiting.delete(key);
      this.#active.set(key, look);
      void this.#work(key).finally(() => {
        this.#active.delete(key);
        look.finish();
        this.#fill();
      });
    }
  }
}
