import fc from "fast-check";
import { expect, it } from "vitest";
import { inLanguage } from "../../core/util/language.ts";
import { cleanText } from "../../core/util/text.ts";
import { parseMatchers, parseMatchersAndReason } from "../../ops/labels/matcher-syntax.ts";
import { compileMatchers, formatMatcher, formatMatchers, withService } from "../../ops/labels/matchers.ts";
import { serviceOf, serviceSchema } from "../../ops/services/catalogue.ts";
import { translateWindow } from "../../ops/silences/copies/translate.ts";
import { parseWindow } from "../../ops/silences/typed.ts";
import { anyText, expectStorable, forAll, mangled } from "../support/properties.ts";

const awkward = fc.oneof(
  anyText.map(cleanText),
  fc.string({ unit: fc.constantFrom(..."ab\\\"'“”`{},=~!，＝ｅ \n\r\tnu0…") }),
);
const lists = fc.uniqueArray(
  fc.oneof(
    fc.record({ name: awkward, operator: fc.constantFrom("=", "!="), value: awkward }),
    fc.record({
      name: awkward,
      operator: fc.constantFrom("=~", "!~"),
      value: fc.constantFrom("a{1,2}", '\\d"\\\\', "(?i)a|b\\n", ""),
    }),
  ),
  { minLength: 1, maxLength: 4, selector: ({ name }) => name },
);

it("reads back what the console, a chat and the API print", () =>
  forAll(lists, (matchers) => {
    const line = formatMatchers(matchers);
    expect(line).not.toMatch(/\p{Cc}/u);
    for (const entries of [[line], [`{${line}}`], matchers.map(formatMatcher)])
      expect(parseMatchers(entries)).toEqual({ matchers });
    for (const copied of [line, `\`${line}\``])
      expect(parseMatchersAndReason(`${copied} 升级`)).toEqual({ matchers, reason: "升级" });
  }));

it("refuses a text in both languages, or reads matchers that can be used and printed", () =>
  forAll(mangled('{env="prod", a!=b}', "team=~pay.*，x＝'y'", 'path!~"/a(b|c)\\d+"', "a != b"), (text) => {
    const { matchers, slip } = parseMatchers([text]);
    if (slip) return expect(slip(inLanguage("zh"))).not.toBe(slip(inLanguage("en")));
    expect(compileMatchers(matchers)({})).toBeTypeOf("boolean");
    expect(parseMatchers([formatMatchers(matchers)])).toEqual({ matchers });
  }));

it("reads a maintenance window with no matcher left in its reason, or none", () =>
  forAll(mangled('2h service="db" env＝～prod.* 升级', '2026-03-01T22:00:00+08:00 2h service="db"'), (text) => {
    const window = parseWindow(text);
    if (window.refusal) return;
    expect(window.reason).not.toMatch(/[=＝]|!~/);
    for (const time of [window.startsAt, window.endsAt]) expectStorable(time);
  }));

it.each([" ", "a ", "{", '"', "\\", "!", "a=b,", "“"])("does not hang on a long run of %j", (piece) => {
  const run = piece.repeat(200_000);
  for (const text of [`a=${run}b${run}"=`, `${run}"=`]) {
    expect(parseMatchers([text])).toHaveProperty("slip");
    expect(parseWindow(`2h ${text}`)).toHaveProperty("refusal");
  }
});

it("never translates a window for Alertmanager into more than it covers here", () => {
  const names = ["orders", "stock", "redis-exporter"];
  const labelSets = (labels: string[], values: string[]) =>
    fc.dictionary(fc.constantFrom(...labels), fc.constantFrom(...values));
  const catalogues = fc.dictionary(
    fc.constantFrom(...names),
    labelSets(["job", "db"], ["orders", "pg", ""]).map((labels) => serviceSchema.parse({ labels })),
  );
  const windows = fc.array(
    fc.record({
      name: fc.constantFrom("service", "service", "db"),
      operator: fc.constantFrom("=", "=~", "!=", "!~"),
      value: fc.constantFrom(...names, "orders|stock", ".*s.*", ""),
    }),
    { minLength: 1, maxLength: 2 },
  );
  const alerts = fc.array(labelSets(["job", "db", "app", "service", "pod"], [...names, "pg"]), {
    minLength: 50,
    maxLength: 50,
  });
  return forAll(fc.tuple(catalogues, windows, alerts), ([catalogue, matchers, all]) => {
    const there = translateWindow(catalogue, matchers).map(compileMatchers);
    const muted = all.filter((labels) => there.some((fits) => fits(labels)));
    expect(
      muted.filter((labels) => !compileMatchers(matchers)(withService(labels, serviceOf(catalogue, labels)))),
    ).toEqual([]);
  });
});
