import { expect, it } from "vitest";
import { cleanText, clip, clipMiddle, firstBytes, lastBytes, oneLine } from "./text.ts";

it("drops NUL and replaces half characters, keeping whole ones", () => {
  expect(cleanText("值\0班🔥\ud83d \udd25")).toBe("值班🔥\ufffd \ufffd");
});

it("clips to the length with an ellipsis, never inside a character", () => {
  expect(clip("abcd", 4)).toBe("abcd");
  expect(clip("abcde", 4)).toBe("abc…");
  expect(clip("ab🔥cd", 4)).toBe("ab…");
  expect(clip("a🔥cd", 4)).toBe("a🔥…");
});

it.each(["🔥", "👩‍💻", "👍🏽", "🇨🇳", "❤️", "e\u0301", "𠮷"])(
  "never cuts through %s, whatever the limit",
  (character) => {
    const text = character.repeat(12);
    for (let limit = 1; limit < text.length; limit++) {
      const [, start, missing, end] = /^(.*)\n\[(\d+) characters left out\]\n(.*)$/.exec(clipMiddle(text, limit));
      expect(start.length + Number(missing) + end.length).toBe(text.length);
      const bytes = [firstBytes(text, limit), lastBytes(text, limit)];
      for (const kept of bytes) expect(Buffer.byteLength(kept)).toBeLessThanOrEqual(limit);
      for (const kept of [start, end, clip(text, limit).slice(0, -1), ...bytes]) {
        expect(kept.replaceAll(character, "")).toBe("");
      }
    }
  },
);

it("folds text onto one line", () => expect(oneLine(" disk\r\n\tfull ")).toBe("disk full"));
