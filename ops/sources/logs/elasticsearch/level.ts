import { DAY_MS } from "../../../../core/util/clock.ts";
import { BY_SYSLOG_SEVERITY, type Level, levelNamed } from "../../../analysis/log-lines/level.ts";
import { isoTime, type Period } from "../../toolkit/survey.ts";
import { type LeastLevel, reaches, spellingsFrom } from "../store.ts";

const NUMERIC = /^(?:byte|short|integer|long|float|double)$/;
const MOST_DAYS = 31;

/** Graylog and Logstash keep syslog's numbers. 0 is rather the verbosity of Kubernetes' loggers. */
const SYSLOG_SEVERITIES = [1, 2, 3, 4, 5, 6, 7];

export const levelOfField = (value: unknown): Level | undefined =>
  SYSLOG_SEVERITIES.includes(Number(value)) ? BY_SYSLOG_SEVERITY[Number(value)] : levelNamed(value);

export const lacking = (field: string): object => ({ bool: { must_not: [{ exists: { field } }] } });

/**
 * The lines whose field has the level, and those without the field: all of them, or if they are too many, those that
 * mention it. `types` are the field's in the indices.
 */
export function levelClause(
  { level_field, message_field }: { level_field: string; message_field: string },
  types: string[],
  { level, ...period }: Period & { level: LeastLevel },
  byMention: boolean,
): object {
  const { names, letters, numbers } = spellingsFrom(level);
  const cased = (word: string) => [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())];
  const words = types.some((type) => NUMERIC.test(type)) ? [] : [...names, ...letters].flatMap(cased);
  const severities = SYSLOG_SEVERITIES.filter((severity) => reaches({ level: levelOfField(severity) }, level));
  const inField = { terms: { [level_field]: [...new Set(words), ...[...numbers, ...severities].map(String)] } };
  // klog joins the level's letter to the day, and the analyzer leaves that one word.
  const ofKlog = daysOf(period).flatMap((day) => letters.map((letter) => letter + day));
  const phrases = [...letters.map((letter) => `s ${letter}`), ...numbers.map((number) => `level ${number}`)];
  const mentions = [
    { match: { [message_field]: [...names, "exception", "traceback", ...ofKlog].join(" ") } },
    ...phrases.map((phrase) => ({ match_phrase: { [message_field]: phrase } })),
  ];
  const inText = { bool: { filter: [lacking(level_field), ...(byMention ? [{ bool: { should: mentions } }] : [])] } };
  return { bool: { should: [inField, inText] } };
}

/** As MMDD, in whatever zone they were written. */
function daysOf({ fromMs, toMs }: Period): string[] {
  const count = Math.min(MOST_DAYS, Math.ceil((toMs - fromMs) / DAY_MS) + 3);
  return Array.from({ length: count }, (_, back) =>
    isoTime(toMs + (1 - back) * DAY_MS).replace(/^.*-(\d\d)-(\d\d).*/, "$1$2"),
  );
}
