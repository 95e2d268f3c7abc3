import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { gate } from "../../test/support/gate.ts";
import { Batcher, KEY_PATIENCE_MS, PATIENCE_MS } from "./batcher.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** An item's key is its letter. `a1` waits for the lock, and fails a batch that it shares. */
function withLockedRow(...items: string[]) {
  const [lock, begun] = [gate(), [] as string[]];
  const batcher = new Batcher<string, string>({
    ...{ most: 10, keyOf: (item) => item[0], failsAll: () => false },
    async run(batch) {
      begun.push(batch.join());
      if (!batch.includes("a1")) return batch;
      if (batch.length > 1) throw new Error("locked");
      return lock.opened.then(() => batch);
    },
  });
  for (const item of items) void batcher.add(item);
  return { lock, begun };
}

it("holds items back behind a stuck one with their key, and no others", async () => {
  const { lock, begun } = withLockedRow("a1", "b1", "a2", "b2", "a3");
  await vi.advanceTimersByTimeAsync(10 * PATIENCE_MS);
  expect(begun).toEqual(["a1,b1", "a1", "b1", "b2"]);
  lock.open();
  await vi.advanceTimersByTimeAsync(PATIENCE_MS);
  expect(begun.slice(4)).toEqual(["a2", "a3"]);
});

it("does not hold them for ever behind one that never ends", async () => {
  const { begun } = withLockedRow("a1", "a2");
  await vi.advanceTimersByTimeAsync(KEY_PATIENCE_MS + PATIENCE_MS);
  expect(begun).toEqual(["a1", "a2"]);
});
