import { threadId } from "node:worker_threads";
import { expect, it } from "vitest";
import { describeThread } from "../../test/support/thread-work.ts";

it("runs a function on another thread, and passes on what it throws", async () => {
  const { thread, doubled } = await describeThread(21);
  expect(doubled).toBe(42);
  expect(thread).not.toBe(threadId);
  await expect(describeThread(-1)).rejects.toThrow("below zero");
});
