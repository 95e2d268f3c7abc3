import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect } from "vitest";

export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

/** Waits until nothing holds the object any more. */
export async function expectCollected(watched: WeakRef<object>): Promise<void> {
  const isHeld = () => {
    collectGarbage();
    return watched.deref() !== undefined;
  };
  await expect.poll(isHeld, { interval: 100 }).toBe(false);
}
