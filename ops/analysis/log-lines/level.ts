import { ACCESS_LOG_HEAD, withoutColours } from "./text.ts";

export type Level = "fatal" | "error" | "warn" | "info" | "debug";

/** What loggers call each level, in lower case. */
export const LEVEL_NAMES: Record<Level, string[]> = {
  fatal: ["fatal", "fata", "ftl", "panic", "pani", "dpanic", "emerg", "emergency", "alert", "crit", "critical", "致命"],
  error: ["error", "erro", "eror", "err", "severe", "fail", "严重", "错误"],
  warn: ["warn", "warning", "wrn", "警告"],
  info: ["info", "inf", "information", "informational", "notice", "note", "log", "system", "信息"],
  debug: ["debug", "debu", "dbug", "dbg", "trace", "trce", "trc", "verbose", "vrb", "fine", "finer", "finest"],
};
const LEVELS = new Map(
  Object.entries(LEVEL_NAMES).flatMap(([level, names]) => names.map((name) => [name, level as Level])),
);
const LETTERS: Record<string, Level> = { F: "fatal", E: "error", W: "warn", I: "info", D: "debug", V: "debug" };
/** Of Redis, and of old etcd. */
const OTHER_MARKS: Record<string, Level> = { "#": "warn", "*": "info", "-": "debug", ".": "debug", C: "fatal" };
/** As pino and Bunyan number them, in tens. */
const BY_TENS: (Level | undefined)[] = [undefined, "debug", "debug", "info", "warn", "error", "fatal"];
export const BY_SYSLOG_SEVERITY: Level[] = ["fatal", "fatal", "fatal", "error", "warn", "info", "info", "debug"];

/** The level that the value of a field or label stands for. */
export function levelNamed(value: unknown): Level | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  if (/^\d0$/.test(`${value}`)) return BY_TENS[Number(value) / 10];
  // Postgres and MongoDB number their debug levels, and Go's slog writes ERROR+4.
  const name = withoutColours(`${value}`)
    .trim()
    .replace(/[+-]?\d$/, "");
  return name.length === 1 ? LETTERS[name.toUpperCase()] : LEVELS.get(name.toLowerCase());
}

export const isError = (level?: Level): boolean => level === "error" || level === "fatal";

const AFTER_TIME = "^[^a-z]{0,30}?\\d\\d:\\d\\d:\\d\\d\\S* +";
const ONE_LETTER = new RegExp(
  [
    // klog and glog, Ruby's Logger, and logcat in brief; Tornado.
    "^([FEWID])(?:\\d{4,8} \\d|, \\[\\d|/[\\w.-]+ *[(:])|^\\[([EWID]) \\d{4}",
    // logcat, old MongoDB, Telegraf and Beego.
    `${AFTER_TIME}(?:\\d+ +\\d+ ([FEWIDV]) |([FEWID])\\d? +[A-Z_-]+ +\\[|([EWID])! |\\[([FEWID])\\] |` +
      // Old etcd, Semantic Logger and TensorFlow.
      "([CFEWID]) (?:\\| |\\[\\d|\\S+:\\d+\\] ))",
    "^\\d+:[MSCX] \\d\\d \\w{3} (?:\\d{4} )?[\\d:.]+ ([#*.-]) ",
    '^\\{"t":\\{[^}]*\\},\\s*"s":"(\\w)',
  ].join("|"),
);

const QUOTED = '"(?:[^"\\\\]|\\\\.)*"?';
const TOKEN = new RegExp(
  [
    `["']?(?:(?:log[._]?)?level|lvl|severity|(?<=\\s|^)at(?==))["']?\\s*[=:]\\s*["']?(?<labelled>\\w+)["']?`,
    `(?:[\\w.@-]+=)?${QUOTED}`,
    "[[\\]]",
    // The id of a trace, which is no level.
    "trace: ?[\\da-f-]{8,}",
    '[^\\s[\\]()<>{}|:,;"：【】]+',
  ].join("|"),
  "gi",
);
const MOST_TOKENS = 60;
const LONGEST_HEADER = 4000;
/** These are everyday words too, so they count only in square brackets, or where one format puts them. */
const EVERYDAY = /^(?:alert|emergency|fail|note|log|system|fine|information|错误|信息)$/i;
const OWN_PLACE = /^(?:LOG: |fail: |FINE[: ]|[\u4e00-\u9fff]{2}(?:[:：]| +\[))/;
/** Postgres goes on about the line above, and quotes a statement that may hold any word. */
const POSTGRES_DETAIL = /^(?:DETAIL|HINT|STATEMENT|CONTEXT|QUERY): {2}/;
const BEGINS_SENTENCE = /^(?:an?|the|for|of|to|with|from|in|on|is|was|has|not?|got|[a-z]{3,}ed)$/i;
const WORDS_OF_SENTENCE = 3;
const LEADING_TIME = /^\[?[\d/.-]+[T ][\d:.,Z+-]{8,}\]? +/;
/** Straight after the time, these need no capitals or marks to be a level. */
const FIRST_WORD = /^(?:fatal|error|warn|warning|info|debug)$/i;
const AMID_MARKS = new RegExp(
  [
    // Laravel's production.ERROR:, Postgres's DEBUG2: and Celery's ERROR/MainProcess.
    "^\\w+\\.([A-Z]+):|^(DEBUG)\\d:|^([A-Z]+)/\\w+(?:Process|Worker)",
    "^(?:kern|user|mail|daemon|auth|authpriv|cron|local\\d)\\.([a-z]+) ",
    "^[\\d.]*[*-]([A-Z]+)[* -]|^([A-Z]+)--",
  ].join("|"),
);
const NEXT_IN_CAPITALS = /^\]? (?:- )?\[?([A-Z]{4,8})[\] ]/;
/** Users, threads and loggers go by these names too. */
const ALSO_A_NAME = /^(?:system|log|alert|notice|trace)$/;

/** The level that a line of text states in its header. The header ends where a sentence begins. */
export function levelOf(whole: string): Level | undefined {
  if (ACCESS_LOG_HEAD.test(whole)) return undefined;
  const line = whole.slice(0, LONGEST_HEADER);
  const letter = ONE_LETTER.exec(line)?.slice(1).find(Boolean);
  if (letter) return LETTERS[letter] ?? OTHER_MARKS[letter];
  let [depth, words, wordEnd] = [0, 0, -2];
  const afterTime = LEADING_TIME.exec(line)?.[0].length;
  TOKEN.lastIndex = afterTime ?? 0;
  for (let left = MOST_TOKENS, match = TOKEN.exec(line); match && left > 0; match = TOKEN.exec(line), left--) {
    const { 0: token, index, groups } = match;
    const inSentence = wordEnd === index - 1 && line[wordEnd] === " ";
    const level = groups?.labelled ? levelNamed(groups.labelled) : levelAt(line, index, token, depth > 0, inSentence);
    if (level) return (ALSO_A_NAME.test(token) && levelAfter(line, index + token.length)) || level;
    if (index === afterTime && FIRST_WORD.test(token)) return levelNamed(token);
    depth = Math.max(0, depth + Number(token === "[") - Number(token === "]"));
    if (depth > 0 || !/^[A-Za-z][a-z]*$/.test(token)) continue;
    words = inSentence ? words + 1 : 1;
    wordEnd = index + token.length;
    if (words >= WORDS_OF_SENTENCE || (line[wordEnd] === " " && BEGINS_SENTENCE.test(token))) return undefined;
  }
}

const levelAfter = (line: string, at: number) => levelNamed(NEXT_IN_CAPITALS.exec(line.slice(at, at + 16))?.[1]);

function levelAt(line: string, at: number, token: string, inBrackets: boolean, inSentence: boolean) {
  if (token.length < 2) return undefined;
  const [rest, after] = [line.slice(at, at + 32), line.slice(at + token.length, at + token.length + 3)];
  if (POSTGRES_DETAIL.test(rest)) return "info";
  const marked = AMID_MARKS.exec(rest)?.slice(1).find(Boolean);
  const name = marked ?? token;
  const level = LEVELS.get(name.toLowerCase());
  if (!level || (inBrackets && !inSentence && /^ *\]/.test(after))) return level;
  if (EVERYDAY.test(name)) return OWN_PLACE.test(rest) && !inSentence ? level : undefined;
  if (marked || name === name.toUpperCase() || /^fatal error:/i.test(rest)) return level;
  if (line.endsWith("PHP Parse ", at)) return level;
  return !inSentence && /^(?:[:\t>|]| [ |[]| - )/.test(after) ? level : undefined;
}
