import { expect, it } from "vitest";
import { compileMatchers, formatMatcher, matcherSchema } from "./matchers.ts";

it.each(["two\nlines\r\n", "a\tb", 'say "hi"', "C:\\new\\table", "\b\u001b", ""])(
  "reads back a printed matcher for %j",
  (value) => {
    const matcher = { name: "note", operator: "=", value } as const;
    expect(formatMatcher(matcher)).not.toContain("\n");
    expect(matcherSchema.parse(formatMatcher(matcher))).toEqual(matcher);
  },
);

it("leaves a regular expression its backslashes", () => {
  const fits = compileMatchers([matcherSchema.parse(String.raw`host=~"db\d\b\.eu"`)]);
  expect([fits({ host: "db1.eu" }), fits({ host: "db1-eu" })]).toEqual([true, false]);
});
