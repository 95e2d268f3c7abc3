import { expect, it, onTestFinished, vi } from "vitest";
import { mapGently } from "./collections.ts";

it("mapGently gives other work a turn between slow items, also those that await", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const done: string[] = [];
  setImmediate(() => done.push("other work"));
  const results = await mapGently(["a", "b"], async (item) => {
    await Promise.resolve();
    nowMs += 50;
    done.push(item);
    return item.toUpperCase();
  });
  expect(results).toEqual(["A", "B"]);
  expect(done).toEqual(["a", "other work", "b"]);
});
