import { AsyncResource } from "node:async_hooks";

/** A batch that has taken this long is stuck, as on a lock, and no longer holds up the next. */
export const PATIENCE_MS = 250;

/** After this long its connection may be dead, so it no longer holds up even the items that share its keys. */
export const KEY_PATIENCE_MS = 10_000;

export interface Batching<Item, Result> {
  /** One result for each item, in order. It has done all of them or none. */
  run(items: Item[]): Promise<Result[]>;
  most: number;
  /** Items with one key take turns, so a crowd at one locked row uses one connection, and stays in order. */
  keyOf(item: Item): string | undefined;
  /** When a batch fails for any other reason, each of its items is tried alone, so that only the one at fault fails. */
  failsAll(error: unknown): boolean;
}

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Gathers what is asked while one batch is under way into the next. So an item waits only when others keep it busy. */
export class Batcher<Item, Result> {
  readonly #batching: Batching<Item, Result>;
  #waiting: Waiting<Item, Result>[] = [];
  readonly #keysInUse = new Set<string | undefined>();
  #isBusy = false;

  constructor(batching: Batching<Item, Result>) {
    this.#batching = batching;
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      if (!this.#isBusy) this.#startSoon();
    });
  }

  // A batch serves many callers, so it takes on the trace and the transaction of none.
  readonly #startSoon = outsideAnyTrace(() => {
    this.#isBusy = this.#waiting.length > 0;
    if (this.#isBusy) setImmediate(() => this.#start());
  });

  #start(): void {
    const batch = this.#nextBatch();
    this.#isBusy = batch.length > 0;
    if (!this.#isBusy) return;
    let moveOn = this.#startSoon;
    const endTurn = () => {
      clearTimeout(patience);
      moveOn();
      moveOn = () => {};
    };
    const patience = setTimeout(endTurn, PATIENCE_MS);
    void this.#run(batch).then(endTurn);
  }

  #nextBatch(): Waiting<Item, Result>[] {
    const { most, keyOf } = this.#batching;
    const [batch, rest]: [Waiting<Item, Result>[], Waiting<Item, Result>[]] = [[], []];
    for (const waiting of this.#waiting) {
      const key = keyOf(waiting.item);
      const fits = batch.length < most && (key === undefined || !this.#keysInUse.has(key));
      (fits ? batch : rest).push(waiting);
      if (fits) this.#keysInUse.add(key);
    }
    this.#waiting = rest;
    return batch;
  }

  async #run(batch: Waiting<Item, Result>[]): Promise<void> {
    let keyHolders = batch;
    const freeKeys = () => {
      for (const { item } of keyHolders) this.#keysInUse.delete(this.#batching.keyOf(item));
      keyHolders = [];
      if (!this.#isBusy) this.#startSoon();
    };
    const patience = setTimeout(freeKeys, KEY_PATIENCE_MS);
    try {
      const results = await this.#batching.run(batch.map(({ item }) => item));
      for (const [at, result] of results.entries()) batch[at]?.resolve(result);
    } catch (error) {
      const isFinal = batch.length === 1 || this.#batching.failsAll(error);
      for (const waiting of batch) {
        if (isFinal) waiting.reject(error);
        else void this.#run([waiting]);
      }
      if (!isFinal) keyHolders = [];
    }
    clearTimeout(patience);
    freeKeys();
  }
}

const atStart = new AsyncResource("Batcher");

const outsideAnyTrace = (work: () => void) => () => atStart.runInAsyncScope(work);
