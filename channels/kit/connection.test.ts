import { afterEach, expect, it, vi } from "vitest";
import { type Connection, holdConnection } from "./connection.ts";

afterEach(() => vi.useRealTimers());

function hold(use: (connection: Connection, seen: string[]) => unknown) {
  const [seen, gateway] = [[] as string[], new AbortController()];
  const connect = holdConnection("Acme", async (connection) => {
    await use(connection, seen);
    return () => void seen.push("closed");
  });
  return { seen, gateway, held: connect(gateway.signal, () => seen.push("open")) };
}

it("handles what it heard, in order, before it lets go", async () => {
  const { seen, held } = hold(({ inTurn, opened, end }, seen) => {
    opened();
    inTurn(() => new Promise(setImmediate).then(() => seen.push("first")));
    inTurn(() => seen.push("second"));
    end();
  });
  await held;
  expect(seen).toEqual(["open", "closed", "first", "second"]);
});

it("fails when something cannot be stored, and drops what came after it", async () => {
  const { seen, held } = hold(({ inTurn }, seen) => {
    inTurn(() => Promise.reject(new Error("disk full")));
    inTurn(() => seen.push("later"));
  });
  await expect(held).rejects.toThrow("disk full");
  expect(seen).toEqual(["closed"]);
});

it("gives up on a platform that does not open in time, and leaves no timer behind", async () => {
  vi.useFakeTimers();
  const { seen, held } = hold(({ openWithin, every }, seen) => {
    openWithin(250);
    every(100, () => seen.push("beat"));
  });
  const failed = expect(held).rejects.toThrow("Acme did not open the connection in time.");
  await vi.advanceTimersByTimeAsync(1000);
  await failed;
  expect([seen, vi.getTimerCount()]).toEqual([["beat", "beat", "closed"], 0]);
});

it("reports no failure once the gateway has let go", async () => {
  const { gateway, held } = hold(({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject)));
  gateway.abort();
  await expect(held).resolves.toBeUndefined();
});
