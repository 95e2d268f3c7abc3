import { expect, it } from "vitest";
import { describeError } from "./errors.ts";

const refused = new Error("connect ECONNREFUSED");

it("shows the cause that fetch tucks away", () => {
  const error = new TypeError("fetch failed", { cause: new AggregateError([refused]) });
  expect(describeError(error)).toBe("fetch failed: connect ECONNREFUSED");
});

it("does not repeat a cause that the message already gives", () => {
  const message = "Redis: connect ECONNREFUSED";
  expect(describeError(new Error(message, { cause: refused }))).toBe(message);
});

it("leaves out a failed query's parameters", () => {
  const error = new Error("Failed query: insert\nparams: private words", { cause: refused });
  expect(describeError(error)).toBe("connect ECONNREFUSED");
});

it("describes a thrown value that is no Error", () => expect(describeError("boom")).toBe("boom"));
