import { threadId } from "node:worker_threads";
import { offThread } from "../../ops/analysis/threads.ts";

/** @offThread */
export function double(number: number) {
  if (number < 0) throw new Error("below zero");
  return { thread: threadId, doubled: 2 * number };
}

export const describeThread = offThread(import.meta.url, double);
