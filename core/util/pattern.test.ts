import { expect, it } from "vitest";
import { z } from "zod";
import { patternText } from "../config/pattern-field.ts";
import { schemaCompiler } from "./json-schema.ts";
import { BadPattern, compilePattern } from "./pattern.ts";

const LONG_POD = `${"checkout".repeat(30)}.production`;

it("answers where a backtracking engine would not", () => {
  const pattern = compilePattern(String.raw`([a-z0-9]+-?)+\.staging`);
  expect([pattern.fits(LONG_POD), pattern.occursIn(LONG_POD), pattern.fits("web-1.staging")]).toEqual([
    false,
    false,
    true,
  ]);
});

it("reads RE2's syntax, and tells a whole match from a part", () => {
  const pattern = compilePattern("(?i)dev|[[:digit:]]+");
  expect(["DEV", "12", "devel"].map(pattern.fits)).toEqual([true, true, false]);
  expect(pattern.occursIn("my-Devel")).toBe(true);
  expect([compilePattern("dev").fits("DEV"), compilePattern("dev", { ignoreCase: true }).fits("DEV")]).toEqual([
    false,
    true,
  ]);
});

it.each([
  ["(?!prod).+", "no lookarounds"],
  ["(?<=a)b", "no lookarounds"],
  ["(a)\\1", "backreferences"],
  ["a)|(b", "unexpected )"],
  ["a".repeat(4001), "longer than 4000"],
  ["a{1000}".repeat(500), "repeats are too large"],
  [`((${"a".repeat(1300)}){10}){1,100}`, "repeats are too large"],
  [`(${"a".repeat(1300)}[)]\\)){1000}`, "repeats are too large"],
  [`(?i)${"[A-\uffff]".repeat(500)}`, "too many ranges"],
])("refuses pattern %#, with the cause and a remedy", (source, problem) => {
  expect(() => compilePattern(source)).toThrow(BadPattern);
  expect(patternText.safeParse(source).error?.issues[0].message).toContain(problem);
});

it("takes the large patterns that people do write", () => {
  const hosts = Array.from({ length: 150 }, (_, n) => `web-${n}-华东-eu\\.example`).join("|");
  expect(compilePattern(hosts).fits("web-149-华东-eu.example")).toBe(true);
  expect(compilePattern(".{1,1000}").fits("a".repeat(1000))).toBe(true);
  expect(compilePattern("([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}").fits("1:2:3:4:5:6:7:8")).toBe(true);
});

it("checks a JSON Schema's patterns, on values and on names, without backtracking", async () => {
  const check = (await schemaCompiler())({
    properties: { pod: { pattern: "^([a-z]+-?)+\\.staging$" }, word: { pattern: "^\\u00e9" }, at: { format: "date" } },
    patternProperties: { "^(x+)+$": { type: "number" } },
  });
  expect(check({ pod: "a.staging", word: "été", [`${"x".repeat(200)}!`]: "free" })).toBeUndefined();
  expect(check({ pod: LONG_POD, word: "ete", xx: "1", at: "soon" })).toMatch(
    /pod must match.*word must.*at must.*xx must be number/,
  );
});

it("follows the schemas that zod writes, in either draft", async () => {
  const compile = await schemaCompiler();
  for (const target of ["draft-7", "draft-2020-12"] as const) {
    const check = compile(z.toJSONSchema(z.tuple([z.email(), z.iso.datetime()]), { target }));
    expect(check(["ada@example.com", "2026-03-01T09:00:00Z"])).toBeUndefined();
    expect(check(["ada", "2026-03-01T09:00:00Z"])).toContain("email");
  }
});
