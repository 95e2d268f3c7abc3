/** Stands for one or more values in a row, in a template and in the words of a line. */
export const VARIABLE = "<*>";

const MOST_WORDS = 150;
const CJK = "\\u3040-\\u30ff\\u3400-\\u9fff";
const BREAKS = `\\s=,;:()\\[\\]{}<>"'|\\u3000-\\u303f\\uff01-\\uff20“”‘’${CJK}`;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const TOKEN = new RegExp(
  [
    `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\\d\\d? )?)?${MONTH} +\\d+`,
    `[a-z]{2,10}://[^\\s"'<>)\\],]*`,
    `/[^${BREAKS}?]*\\?[^\\s"']*`,
    `[A-Z]:\\\\[^${BREAKS}]*`,
    "(?:[\\da-fA-F]{2}:){5,}[\\da-fA-F]{2}",
    `[${CJK}]+`,
    `[^${BREAKS}]+`,
  ].join("|"),
  "g",
);

const PLAIN = /^[A-Za-z]+$/;
const HAS_MEANING = /[\p{L}\d]/u;
/** A digit, a path, an address, a host or a file name. */
const VALUE = /\d|^[.~]*[/\\]|[/\\].*[/\\]|.@.|^[a-z][\w.-]*\.[a-z]{2,3}\.?$/;
const PLAIN_VALUE = /^(?:[a-f]{8,}|[A-F]{8,}|true|false|null|nil)$/;
/** Names such as log4j and Http2Exception. */
const NAME_WITH_DIGIT = /^(?![\da-f]+$)[A-Za-z][A-Za-z_.$]*\d[A-Za-z_][A-Za-z_.$]*$/;
const UNIT = /^(?:[KMGT]i?B|kB|B|bytes?|[mnuµ]?s|secs?|seconds?|mins?|minutes?|hours?|[AP]M|UTC|GMT)\.?$/;
const STATUS_LABEL = /^(?:HTTP\/[\d.]+|(?:http[_.]?)?status(?:_?code)?)$/i;

/** Calls `visit` with each word of a line, or VARIABLE for what is a value by its shape, and where it stands. */
function scan(line: string, visit: (word: string, start: number, end: number) => void): void {
  let previous = "";
  let afterValue = false;
  TOKEN.lastIndex = 0;
  for (let left = MOST_WORDS, match = TOKEN.exec(line); match && left > 0; match = TOKEN.exec(line), left--) {
    const token = match[0];
    const plain = PLAIN.test(token);
    if (!plain && !HAS_MEANING.test(token)) continue;
    const shaped = plain ? PLAIN_VALUE.test(token) : VALUE.test(token) && !NAME_WITH_DIGIT.test(token);
    // A failed request differs from a served one by this number alone.
    const failed = shaped && token.length === 3 && token[0] === "5" && STATUS_LABEL.test(previous);
    afterValue = !failed && (shaped || (afterValue && UNIT.test(token)));
    visit(failed ? "5xx" : afterValue ? VARIABLE : token, match.index, match.index + token.length);
    previous = token;
  }
}

/** The words that tell a line's message from others. Punctuation is left out and a run of values counts as one. */
export function wordsOf(line: string): string[] {
  const words: string[] = [];
  scan(line, (word) => {
    if (word !== VARIABLE || words.at(-1) !== VARIABLE) words.push(word);
  });
  return words;
}

/** An example line with its own punctuation, and VARIABLE in place of everything that is not among `words`. */
export function templateOf(example: string, words: string[]): string {
  const constants = words.filter((word) => word !== VARIABLE);
  let template = "";
  let copied = 0;
  let next = 0;
  scan(example, (word, start, end) => {
    const constant = word === constants[next];
    if (constant) next++;
    template += example.slice(copied, start) + (constant ? word : VARIABLE);
    copied = end;
  });
  const rest = example.slice(copied);
  return (template + (HAS_MEANING.test(rest) ? " …" : rest)).replace(/<\*>(?:[\s:,]+<\*>)+/g, VARIABLE).trim();
}

export type Level = "fatal" | "error" | "warn" | "info" | "debug";

const LEVELS: [Level, string][] = [
  ["fatal", "fatal|panic|emerg|crit|critical"],
  ["error", "error|err|severe"],
  ["warn", "warn|warning"],
  ["info", "info|notice"],
  ["debug", "debug|trace"],
];
const ANY_LEVEL = LEVELS.map(([, names]) => names).join("|");
const LABELLED_LEVEL = new RegExp(`\\b(?:level|lvl|severity)"?\\s*[=:]\\s*"?(${ANY_LEVEL})\\b`, "i");
const SHOUTED_LEVEL = new RegExp(`\\b(${ANY_LEVEL.toUpperCase()})\\b`);
const SET_APART_LEVEL = new RegExp(`(?:^|[[:\\t]|\\d,? )(${ANY_LEVEL})(?:[\\]:\\t]|  )`, "i");

/** The level where a line states one. The word "error" in the middle of a sentence is not a level. */
export function levelOf(line: string): Level | undefined {
  const name = (LABELLED_LEVEL.exec(line) ?? SHOUTED_LEVEL.exec(line) ?? SET_APART_LEVEL.exec(line))?.[1];
  return LEVELS.find(([, names]) => names.split("|").includes(name?.toLowerCase() ?? ""))?.[0];
}

const TELLING = [
  ANY_LEVEL,
  "[a-z]{2,}(?:ed|ing)|.*(?:exception|error)|5xx",
  "not?|ok|on|off|up|down|start|stop|success|successful|successfully|fail|failure|timeout|lost",
  "get|put|post|patch|delete|head",
  `[${CJK}]{5,}|.*(?:成功|失败|超时|错误|异常|开始|结束|完成).*`,
];
const TELLS_WHAT_HAPPENED = new RegExp(`^(?:${TELLING.join("|")})[.!]*$`, "i");

/** Levels, verbs and outcomes: two lines that differ in one are different messages, however alike the rest is. */
export const tellsWhatHappened = (word: string): boolean => TELLS_WHAT_HAPPENED.test(word);
