import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { decodeDocument, decodeText } from "./decode.ts";

const served = "2027-01-01 07:45:23 INFO served order 17 in 4ms\n";
const failed = "2027-01-01 07:45:24 ERROR 数据库连接失败\n";

describe.each([
  ["a word", 'name = "值班"\n'],
  ["a heading", "时间,延迟\n2026-01-01,3\n"],
  ["one line among thousands in English", served.repeat(5000) + failed + served],
  ["a long text", failed.repeat(5000)],
])("Chinese in %s", (_, text) => {
  it.each([
    ["utf-8", false],
    ["utf-8", true],
    ["gbk", false],
    ["utf-16le", false],
    ["utf-16le", true],
    ["utf-16be", false],
    ["utf-16be", true],
  ])("is read from %s (byte order mark: %s)", (encoding, addBOM) => {
    expect(decodeText(iconv.encode(text, encoding, { addBOM }))).toBe(text);
  });
});

it.each(["café\n", "Zeit;Größe\n1;2 €\n", "time,wait\n1,20 µs\n", `${served.repeat(200)}Échec de la connexion\n`])(
  "reads Windows-1252: %#",
  (text) => expect(decodeText(iconv.encode(text, "cp1252"))).toBe(text),
);

it("keeps Chinese UTF-8 that has a stray byte, or is cut within a character", () => {
  const [whole, character] = [Buffer.from(failed), Buffer.from("值")];
  for (const parts of [
    [whole, Buffer.from([0xff]), whole],
    [whole, character.subarray(0, 2)],
    [character.subarray(1), whole],
  ])
    expect(decodeText(Buffer.concat(parts))).toContain(failed);
});

it("never misreads UTF-8", () => {
  const texts = fc.string({ unit: "binary" }).filter((text) => !/\0|^\uFEFF/.test(text));
  fc.assert(
    fc.property(texts, (text) => decodeText(Buffer.from(text)) === text),
    { seed: 1 },
  );
  // What a log that was truncated under its writer begins with.
  const withHole = "\0".repeat(5000) + failed;
  expect(decodeText(Buffer.from(withHole))).toBe(withHole);
});

it("takes a stated charset, unless there is no such one", () => {
  expect(decodeText(iconv.encode("障害", "shift_jis"), "Shift_JIS")).toBe("障害");
  expect(decodeText(Buffer.from("故障"), "unheard-of")).toBe("故障");
});

it("refuses a document that is damaged, or is no text", () => {
  for (const bytes of [Buffer.concat([Buffer.from(failed), Buffer.from([0xff])]), Buffer.from([1, 0, 0, 0, 2, 7, 0])])
    expect(() => decodeDocument(bytes, "a.toml")).toThrow("a.toml: is not text, or is damaged");
});
