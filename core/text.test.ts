import { expect, it } from "vitest";
import { cleanText, clip, oneLine } from "./text.ts";

it("drops NUL and replaces half characters, keeping whole ones", () => {
  expect(cleanText("值\0班🔥\ud83d \udd25")).toBe("值班🔥\ufffd \ufffd");
});

it("clips to the length with an ellipsis, never inside a character", () => {
  expect(clip("abcd", 4)).toBe("abcd");
  expect(clip("abcde", 4)).toBe("abc…");
  expect(clip("ab🔥cd", 4)).toBe("ab…");
  expect(clip("a🔥cd", 4)).toBe("a🔥…");
});

it("folds text onto one line", () => expect(oneLine(" disk\r\n\tfull ")).toBe("disk full"));
