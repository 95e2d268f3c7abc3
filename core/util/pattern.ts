import { RE2JS, RE2JSException } from "re2js";

// Every regular expression that comes from a person, a config, a tool's schema or a model is compiled here. RE2 takes
// time in proportion to the text and the pattern, whereas JavaScript's engine can backtrack for years.

export interface Pattern {
  /** Whether it matches anywhere in the text. */
  occursIn(text: string): boolean;
  /** Whether it matches the whole text. */
  fits(text: string): boolean;
}

export interface PatternOptions {
  ignoreCase?: boolean;
  /** It is in JSON Schema's dialect, which writes a few things otherwise, such as \u00e9. */
  ofSchema?: boolean;
}

/** Its message is a cause and a remedy. */
export class BadPattern extends Error {}

const LONGEST = 4000;
/** Each copy that a counted repeat stands for costs time on every character of the text. */
const MOST_REPEATED = 1100;
/** Ignoring case, a range beyond ASCII is compiled one character at a time. */
const MOST_WIDE_RANGES = 20;
const MOST_KEPT = 2000;

const TOKEN = /\\Q.*?(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?|\{(?:\d+,)?(\d+),?\}|./gsu;

/** How many characters its counted repeats would add if they were written out. Compiling does write them out. */
function addedByRepeats(source: string): number {
  const outer: number[] = [];
  let [size, last, added] = [0, 0, 0];
  for (const [token, count] of source.matchAll(TOKEN)) {
    if (count) {
      const more = last * Math.max(0, Number(count) - 1);
      [size, last, added] = [size + more, last + more, added + more];
    } else if (token === "(") {
      outer.push(size);
      size = 0;
    } else if (token === ")") [size, last] = [size + (outer.pop() ?? 0), size];
    else {
      last = token.startsWith("\\Q") ? token.length : 1;
      size += last;
    }
  }
  return added;
}

const wideRangesIn = (source: string): number =>
  (source.match(TOKEN) ?? []).flatMap(
    (token) => (token.startsWith("[") && token.match(/-(?:\\[xu]|\P{ASCII})/gu)) || [],
  ).length;

function checkSize(source: string): void {
  if (source.length > LONGEST) throw new BadPattern(`it is longer than ${LONGEST} characters. Shorten it`);
  if (!(addedByRepeats(source) <= MOST_REPEATED))
    throw new BadPattern("its counted repeats are too large. Write * or + in place of {n,m}");
  if (wideRangesIn(source) > MOST_WIDE_RANGES)
    throw new BadPattern("it has too many ranges beyond ASCII. Use a class such as \\p{Han}");
}

function build(source: string, { ignoreCase, ofSchema }: PatternOptions): Pattern | BadPattern {
  try {
    checkSize(source);
    const engine = RE2JS.compile(
      ofSchema ? RE2JS.translateRegExp(source) : source,
      ignoreCase ? RE2JS.CASE_INSENSITIVE : 0,
    );
    return { occursIn: (text) => engine.test(text), fits: (text) => engine.testExact(text) };
  } catch (error) {
    if (error instanceof BadPattern) return error;
    if (!(error instanceof RE2JSException)) throw error;
    const cause = error.message.replace("error parsing regexp: ", "");
    return new BadPattern(`${cause}. Patterns are RE2, which has no lookarounds or backreferences`);
  }
}

const compiled = new Map<string, Pattern | BadPattern>();

/** Cheap to call again with the same pattern. */
export function tryPattern(source: string, options: PatternOptions = {}): Pattern | BadPattern {
  const key = `${options.ignoreCase ? "i" : ""}${options.ofSchema ? "s" : ""}/${source}`;
  const pattern = compiled.get(key) ?? build(source, options);
  if (source.length <= LONGEST && !compiled.has(key)) {
    if (compiled.size >= MOST_KEPT) compiled.clear();
    compiled.set(key, pattern);
  }
  return pattern;
}

/** Throws a `BadPattern`. */
export function compilePattern(source: string, options?: PatternOptions): Pattern {
  const pattern = tryPattern(source, options);
  if (pattern instanceof BadPattern) throw pattern;
  return pattern;
}
