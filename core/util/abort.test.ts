import { getEventListeners } from "node:events";
import { expect, it } from "vitest";
import { TimedOut, withDeadline, withTimeout } from "./abort.ts";

const never = () => new Promise<never>(() => {});

it.each([withTimeout, withDeadline])("lets go of a long-lived signal when the work is done (%#)", async (limited) => {
  const { signal } = new AbortController();
  expect(await limited(60_000, signal, async () => "done")).toBe("done");
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

it("leaves behind work that outlasts its deadline or its caller, and says which", async () => {
  await expect(withDeadline(1, undefined, never)).rejects.toThrow(TimedOut);
  const caller = new AbortController();
  const waiting = withDeadline(60_000, caller.signal, never);
  caller.abort(new Error("stopped"));
  await expect(waiting).rejects.toThrow("stopped");
});

it("ends a deadline's signal with the work", async () => {
  expect((await withDeadline(60_000, undefined, async (ended) => ended)).aborted).toBe(true);
});
