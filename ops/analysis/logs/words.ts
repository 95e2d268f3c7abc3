/** Stands for one or more values in a row, in a template and in the words of a line. */
export const VARIABLE = "<*>";

const MOST_WORDS = 150;
export const CJK = "\\u3040-\\u30ff\\u3400-\\u9fff";
const BREAKS = `\\s=,;:()\\[\\]{}<>"'|\\u3000-\\u303f\\uff01-\\uff20“”‘’${CJK}`;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?";
const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:(?:s|nes|rs|ur)?day)?";
const TOKEN = new RegExp(
  [
    `(?:${WEEKDAY},? (?:\\d\\d? )?)?${MONTH} +\\d+`,
    `${WEEKDAY},? \\d[\\d/-]*`,
    `[a-z]{2,10}://[^\\s"'<>)\\],]*`,
    `/[^${BREAKS}?]*\\?[^\\s"']*`,
    // A hardware or IPv6 address may have groups with no digit.
    "[\\da-fA-F]{1,4}(?::[\\da-fA-F]{0,4}){3,}\\b",
    // A browser names itself in a dozen words.
    'Mozilla/\\d[^"]*(?=")',
    `[${CJK}]+`,
    `[^${BREAKS}]+(?:'t\\b)?`,
  ].join("|"),
  "g",
);

const PLAIN = /^[A-Za-z]+$/;
const HAS_MEANING = /[\p{L}\d]/u;
/** What ends a host or file name even if that has capitals, which would otherwise make it a class and its method. */
const ENDING = "com|net|org|local|internal|exe|dll|so|jar|log|txt|conf|xml|json|ya?ml|html|png|jpg|pdf|zip|gz|tmp";
/** A digit, a path, an address, a host or a file name. */
const VALUE = new RegExp(
  String.raw`\d|^[.~]*[/\\]|[/\\].*[/\\]|.@.|(?:^[a-z][\w.-]*\.[a-z]{2,3}|/.+\.[a-z]{2,5}|.\.(?:${ENDING}))\.?$`,
);
const PLAIN_VALUE = /^(?:[a-f]{8,}|[A-F]{8,}|[Tt]rue|[Ff]alse|null|NULL|nil|None|undefined|NaN)$/;
/** Names such as log4j and Http2Exception. */
const NAME_WITH_DIGIT = /^(?![\da-f]+$)[A-Za-z][A-Za-z_.$]*\d[A-Za-z_][A-Za-z_.$]*$/;
const SIZE = "(?:[kKMGTP]i?[Bb]?|[kmg]b|B|[Bb]ytes?|[kKMG]?bits?)(?:/s|ps)?";
const DURATION = "[mnuµ]?s|m?secs?|(?:milli|micro|nano)?seconds?|millis|mins?|minutes?|hours?|days?|weeks?";
const UNIT = new RegExp(`^(?:${SIZE}|${DURATION}|[AP]M|UTC|GMT|[CEW]ES?T|[ECMP][SD]T|[BIJK]ST)\\.?$`);
const STATUS_LABEL = /^(?:HTTP\/[\d.]+|(?:http[_.]?)?status(?:_?code)?)$/i;

/** Calls `visit` with each word of a line, or VARIABLE for what is a value by its shape, and where it stands. */
export function scan(line: string, visit: (word: string, start: number, end: number) => void): void {
  let previous = "";
  let afterValue = false;
  TOKEN.lastIndex = 0;
  for (let left = MOST_WORDS, match = TOKEN.exec(line); match && left > 0; match = TOKEN.exec(line), left--) {
    const token = match[0];
    const plain = PLAIN.test(token);
    if (!plain && !HAS_MEANING.test(token)) continue;
    const absent = token === "none" && /[<(=]/.test(line[match.index - 1] ?? "");
    const shaped = plain ? absent || PLAIN_VALUE.test(token) : VALUE.test(token) && !NAME_WITH_DIGIT.test(token);
    // A failed request differs from a served one by this number alone.
    const failed = shaped && token.length === 3 && token[0] === "5" && STATUS_LABEL.test(previous);
    afterValue =
      !failed &&
      (shaped || (afterValue && line[match.index - 1] !== '"' && line[TOKEN.lastIndex] !== "=" && UNIT.test(token)));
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

/** Is asked about a line's words in their order, and tells which of them are the constants among `words`. */
export function matcherOf(words: string[]): (word: string) => boolean {
  const constants = words.filter((word) => word !== VARIABLE).reverse();
  return (word) => word === constants.at(-1) && constants.pop() !== undefined;
}

/** An example line with its own punctuation, and VARIABLE in place of everything that is not among `words`. */
export function templateOf(example: string, words: string[]): string {
  const isConstant = matcherOf(words);
  let template = "";
  let copied = 0;
  scan(example, (word, start, end) => {
    template += example.slice(copied, start) + (isConstant(word) ? word : VARIABLE);
    copied = end;
  });
  const rest = example.slice(copied);
  template = template.replaceAll("\u00a0", " ");
  return (template + (HAS_MEANING.test(rest) ? " …" : rest)).replace(/<\*>(?:[\s:,]+<\*>)+/g, VARIABLE).trim();
}
