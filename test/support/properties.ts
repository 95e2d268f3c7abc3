import fc from "fast-check";
import { expect } from "vitest";

/** The same cases on every run, unless these variables ask for others. */
const seeded = { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: Number(process.env.PROPERTY_RUNS ?? 150) };

export const forAll = <Value>(values: fc.Arbitrary<Value>, check: (value: Value) => unknown) =>
  fc.assert(
    fc.asyncProperty(values, async (value) => void (await check(value))),
    seeded,
  );

const AWKWARD = [
  ..."\"'`\\/|,;:=#*-+.()[]{}<>%$@&!~ \t\r\n\0\ufeff\u2028“”，９好🔥",
  ...["", "\ud800", "__proto__", "constructor", "0", "-1", "99", "1e999", "9".repeat(20), "9".repeat(400), "\n\n"],
];

export const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom(...AWKWARD, "a", "b", "1"), maxLength: 12 }),
);

/** Good texts with a few slips in them, which get much further into a parser than random ones. */
export function mangled(...samples: string[]): fc.Arbitrary<string> {
  const slip = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 0, 1, 1, 2, 4, 30), fc.constantFrom(...AWKWARD));
  const slipped = fc.tuple(fc.constantFrom(...samples), fc.array(slip, { maxLength: 3 })).map(([sample, slips]) =>
    slips.reduce((text, [place, cut, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + cut);
    }, sample),
  );
  return fc.oneof({ arbitrary: slipped, weight: 9 }, anyText);
}

const anyValue = fc.oneof(
  anyText,
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, null, [], {}, -1, 9e15, 1e300),
);

const pathsIn = (value: unknown): string[][] =>
  typeof value === "object" && value !== null
    ? [[], ...Object.entries(value).flatMap(([key, item]) => pathsIn(item).map((path) => [key, ...path]))]
    : [[]];

function replaced(value, [key, ...rest]: string[], other: unknown) {
  if (key === undefined) return other ?? null;
  const item = rest.length > 0 ? replaced(value[key], rest, other) : other;
  return Array.isArray(value) ? value.with(Number(key), item) : { ...value, [key]: item };
}

/** Good payloads as JSON, with one part of each missing or replaced. */
export const mangledJson = (...samples: unknown[]): fc.Arbitrary<string> =>
  fc
    .tuple(fc.constantFrom(...samples.flatMap((sample) => pathsIn(sample).map((path) => ({ sample, path })))), anyValue)
    .map(([{ sample, path }, other]) => JSON.stringify(replaced(sample, path, other)));

/** What the parser gives, or undefined where it refuses with an error of one of its own classes, by name: a `TypeError` is no `Error` here. */
export async function unlessRefused<Value>(parse: () => Value, ...own: { name: string }[]) {
  try {
    return await parse();
  } catch (error) {
    if (!own.some(({ name }) => name === error.constructor.name)) throw error;
    expect(error.message).toMatch(/\w+ \w+/);
    return undefined;
  }
}

/** Postgres reads a time as JavaScript writes it only with a year of four digits. */
export const expectStorable = (time: Date | string | undefined) =>
  time === undefined || expect(new Date(time).toISOString()).toMatch(/^(?!0000)\d{4}-/);
