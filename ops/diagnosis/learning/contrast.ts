import type { Checked, PlannedCall } from "../../../core/checks/batches.ts";
import type { evidence } from "../../../core/checks/tables.ts";
import { sliceWhole } from "../../../core/util/text.ts";
import { figuresIn, isLogSearch, isPromQuery, sightingsOf } from "../playbooks/conditions.ts";
import type { Condition } from "../playbooks/load.ts";

type Found = (typeof evidence.$inferSelect)["found"];

/** A figure must be this many times, or this fraction of, its healthy value. */
const CLEAR_RATIO = 1.5;
const [SHORTEST_PHRASE, LONGEST_PHRASE] = [4, 80];
const TROUBLE = /error|fail|warn|fatal|exception|refus|time[d ]*out|错误|失败|异常|超时/i;

/**
 * What tells a check's result during the trouble from its results in health. Undefined when nothing clearly does.
 * `names` are the alert's own, which will differ next time.
 */
export function contrast(check: PlannedCall, ill: Found, healthy: Checked[], names: string[]): Condition | undefined {
  const texts = healthy.flatMap(({ outcome }) => (outcome.status === "ok" ? outcome.evidence.text : []));
  const isQuietInHealth = (condition: Condition) =>
    healthy.length > 0 && healthy.every((call) => sightingsOf(condition, call)?.length === 0);
  return candidates(check, ill, texts, names).find(isQuietInHealth);
}

function candidates({ tool, args }: PlannedCall, ill: Found, healthy: string[], names: string[]): Condition[] {
  if (ill.signs) return ill.signs.map(({ kind }) => ({ sign: kind }));
  if (isPromQuery(tool)) {
    const bare = String(args.query)
      .replace(/"(?:\\.|[^"\\])*"/g, "")
      .replace(/\{[^}]*\}/g, "");
    // A counter only tells how long its process has run.
    if (/_(total|sum|count|bucket)\b(?!\s*\[)/.test(bare) && !/\w\(.*\[/s.test(bare)) return [];
    // An unfiltered query finds nothing when its instance is gone, which is no sign of health.
    const filters = /([<>]=?|[=!]=)(?!=|\s*bool)|\babsent/.test(bare);
    return [...(filters ? [{ found: true as const }] : []), ...thresholds(tool, ill.text, healthy)];
  }
  if (isLogSearch(tool) && args.text) return [{ found: true }];
  if (figuresIn(tool, ill.text).length > 0 && healthy.length > 0) {
    const crossed = thresholds(tool, ill.text, healthy);
    if (crossed.length > 0) return crossed;
  }
  const phrases = phrasesIn(ill.text, names);
  // A log differs from minute to minute, so only its complaints count.
  const telling = isLogSearch(tool) ? phrases.filter((phrase) => TROUBLE.test(phrase)) : phrases;
  return telling.map((contains) => ({ contains }));
}

/** Halfway between the two states. */
function thresholds(tool: string, ill: string, healthy: string[]): Condition[] {
  const [during, normal] = [
    figuresIn(tool, ill),
    healthy.flatMap((text) => figuresIn(tool, text).map(({ last }) => last)),
  ];
  if (during.length === 0 || normal.length === 0) return [];
  const [peak, trough] = [Math.max(...during.map(({ max }) => max)), Math.min(...during.map(({ min }) => min))];
  const [highest, lowest] = [Math.max(...normal), Math.min(...normal)];
  const between = (a: number, b: number) => Number(((a + b) / 2).toPrecision(3));
  return [
    ...(peak - highest > Math.abs(highest) * (CLEAR_RATIO - 1) ? [{ above: between(peak, highest) }] : []),
    ...(lowest - trough > Math.abs(lowest) * (1 - 1 / CLEAR_RATIO) ? [{ below: between(trough, lowest) }] : []),
  ].filter((condition) => Object.values(condition).every(Number.isFinite));
}

/** Runs of words with no number or name in them. Complaints come first, and then the longest. */
function phrasesIn(text: string, names: string[]): string[] {
  const nameless = names.reduce((rest, name) => rest.replaceAll(name, "\n"), text);
  const phrases = nameless
    .split(/\n|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b(?: [A-Z][a-z]{2}\b)?|[\w.:-]*\d[\w.:-]*/)
    .map((phrase) => sliceWhole(phrase.replace(/^\P{L}+|\P{L}+$/gu, ""), 0, LONGEST_PHRASE))
    .filter(({ length }) => length >= SHORTEST_PHRASE);
  return [...new Set(phrases)].sort((a, b) => Number(TROUBLE.test(b)) - Number(TROUBLE.test(a)) || b.length - a.length);
}
