import { expect, it } from "vitest";
import { problemWithPlan } from "./delegate.ts";

const task = (name: string, ...after: string[]) => ({ name, after });

it("accepts dependencies in any order, and on the run's earlier tasks", () => {
  expect(
    problemWithPlan([task("d", "b", "c"), task("b", "a"), task("c", "a", "old"), task("a")], ["old"]),
  ).toBeUndefined();
});

it.each([
  [[task("a", "a")], "from ever starting: a."],
  [[task("a", "c"), task("b", "a"), task("c", "b"), task("free")], "from ever starting: a, b, c."],
  [[task("a", "ghost")], "no task named ghost"],
  [[task("a"), task("a")], "already a task named a"],
  [[task("old")], "already a task named old"],
])("refuses a plan that could not end: %j", (tasks, problem) => {
  expect(problemWithPlan(tasks, ["old"])).toContain(problem);
});
