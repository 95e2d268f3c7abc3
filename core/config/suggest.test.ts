import { expect, it } from "vitest";
import { didYouMean } from "./suggest.ts";

const known = ["new", "stop", "status", "model_id", "base_url"];

it.each([
  ["stpo", "stop"],
  ["staus", "status"],
  ["baseURL", "base_url"],
  ["base-url", "base_url"],
  ["model", "model_id"],
])("takes %s for %s", (word, meant) => expect(didYouMean(word, known)).toBe(` Did you mean "${meant}"?`));

it.each(["", "x", "deploy"])("has no guess for %j", (word) => expect(didYouMean(word, known)).toBe(""));
