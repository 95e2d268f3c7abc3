import type { Sign } from "../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { type Clock, DAY_MS, HOUR_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { distinctBy, grouped } from "../../../core/util/collections.ts";
import { clip } from "../../../core/util/text.ts";
import { counted } from "../../analysis/amounts.ts";
import { newPatternsOffThread, type PatternChange } from "../../analysis/logs/new-patterns.ts";
import { sum } from "../../analysis/stats.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { LEAD_MS } from "../../diagnosis/signals/lead.ts";
import { boundsByService, nearTo } from "../../diagnosis/signals/traces/nearby.ts";
import { comparingArguments, MOST_SIGNS } from "../toolkit/findings.ts";
import { fewAtATime } from "../toolkit/remote.ts";
import { isoTime, normalEndOf, nothingSeen, type Period, periodSince, seen, survey } from "../toolkit/survey.ts";
import { LINES_MINED } from "./search.ts";
import { type LogEntry, type LogPage, type LogQuery, type LogStore, reaches, storesOf } from "./store.ts";

const BASELINE_MS = HOUR_MS;
const LEAST_HISTORY_MS = 10 * SECOND_MS;
const CHANGES_SHOWN = 15;

/** Every line of one kind, errors or the rest, in a period. */
interface Stretch extends Period {
  entries: LogEntry[];
  cut: boolean;
}

interface Change extends PatternChange {
  service: string;
  isError: boolean;
  firstMs?: number;
}

export function newPatternsTool(stores: LogStore[], clock: Clock): Tool {
  return defineTool({
    name: "log_new_patterns",
    description: "Find the log messages that are new, or much more frequent, since an alert began.",
    effect: "read",
    parameters: comparingArguments,
    async run({ service, since, alert, normal_until }, { signal, redact }) {
      const { fromMs: sinceMs, toMs } = periodSince(since, clock);
      const normalEndMs = normalEndOf(normal_until, { fromMs: sinceMs, toMs });
      const isApart = normalEndMs < sinceMs;
      const earlier = { fromMs: normalEndMs - LEAD_MS - BASELINE_MS, toMs: normalEndMs - LEAD_MS };
      const period = { fromMs: earlier.fromMs, toMs };
      const asked = await survey(storesOf(stores, service), { signal, redact }, async (store, within) => {
        const read = (part: Period) => readStretches(store, { ...part, service, limit: LINES_MINED }, within);
        const [old, recent] = await Promise.all([read(earlier), read({ fromMs: sinceMs - LEAD_MS, toMs })]);
        const gaps = [...old.gaps, ...recent.gaps];
        const isSilent = old.errors.entries.length + old.rest.entries.length === 0;
        const established =
          isApart || old.rest.cut || (isSilent && (await loggedBefore(store, earlier.fromMs, service, within)));
        return {
          query: recent.query,
          gaps,
          established,
          pastless: isApart ? await withoutPast(store, old, recent.errors, within) : [],
          errors: [old.errors, recent.errors],
          rest: [old.rest, recent.rest],
        };
      });
      const stretches = asked.answers.flatMap(({ errors, rest }) => [...errors, ...rest]);
      const everywhere = stretches.flatMap((stretch) => stretch.entries);
      const isNear = nearTo(alert, everywhere);
      for (const stretch of stretches) stretch.entries = stretch.entries.filter(isNear);
      const entries = stretches.flatMap((stretch) => stretch.entries);
      if (entries.length === 0) return nothingSeen(asked, "log lines", period);

      const sampled = stretches.some(({ cut }) => cut);
      const startMs = asked.answers.some(({ established }) => established)
        ? earlier.fromMs
        : entries.reduce((oldest, { timeMs }) => Math.min(oldest, timeMs), toMs);
      const hasHistory = sinceMs - startMs >= LEAST_HISTORY_MS;
      // A young log gives two thirds of its history to the baseline.
      const leadMs = Math.min(LEAD_MS, (sinceMs - startMs) / 3);
      const splitMs = hasHistory ? Math.round(sinceMs - leadMs) : startMs;
      const changes: Change[] = [];
      const pastless = new Set(asked.answers.flatMap((answer) => answer.pastless));
      for (const { errors } of asked.answers)
        changes.push(...(await compare(errors, startMs, splitMs, true)).filter((one) => !pastless.has(one.service)));
      changes.sort((a, b) => b.after - a.after);
      const bounds = boundsByService(entries);
      // What began between the two periods cannot be dated.
      const dated = isApart ? changes.map((change) => ({ ...change, firstMs: undefined })) : changes;
      const signs = signsOf(dated, hasHistory).map((sign) => ({ ...sign, ...bounds.get(sign.service) }));
      for (const { rest } of asked.answers) changes.push(...(await compare(rest, startMs, splitMs, false)));

      const services = [...new Set(entries.map((entry) => entry.service))];
      // A service's missing lines may be the very ones that would have been a sign.
      const examined = asked.answers
        .filter(({ gaps, errors }) => gaps.length === 0 && errors.every(({ cut }) => !cut))
        .flatMap(({ errors, rest }) => [...errors, ...rest].flatMap((stretch) => stretch.entries))
        .filter((entry) => !isApart || (entry.timeMs >= splitMs && !pastless.has(entry.service)));
      return seen(asked, describe(changes, services, splitMs), {
        period,
        reading: { examined: { kinds: ["logs"], services: [...new Set(examined.map((e) => e.service))] }, signs },
        caveats: [
          sampled && "The counts are from a sample, the newest lines of each period, so a rare message may look new.",
          !hasHistory && "There are no earlier lines to compare with, so every message looks new.",
          pastless.size > 0 &&
            `The errors of ${clip([...pastless].join(", "), 300)} have no such old lines to be compared with.`,
        ],
      });
    },
  });
}

/** Tells a quiet log, whose silence is its baseline, from a young one that has none. */
async function loggedBefore(store: LogStore, toMs: number, service: string | undefined, within: ReadContext) {
  const page = await store.read({ fromMs: toMs - 7 * DAY_MS, toMs, service, limit: 1 }, within).catch(() => undefined);
  return Boolean(page?.entries.length);
}

/** The services that log errors now, and whose lines from the `old` period are no longer kept or were never written. */
async function withoutPast(
  store: LogStore,
  old: Record<"errors" | "rest", Stretch>,
  now: Stretch,
  within: ReadContext,
) {
  const known = new Set([...old.errors.entries, ...old.rest.entries].map(({ service }) => service));
  const silent = [...new Set(now.entries.map(({ service }) => service))].filter((service) => !known.has(service));
  if (old.errors.cut) return silent;
  const wereQuiet = await fewAtATime(silent, (service) => loggedBefore(store, old.errors.toMs, service, within));
  return silent.filter((_, at) => !wereQuiet[at]);
}

/** Where there are too many lines, errors are read by themselves so that chatter does not crowd them out. */
async function readStretches(store: LogStore, query: LogQuery, within: ReadContext) {
  const all = await store.read(query, within);
  const grave = all.cutAtMs === undefined ? all : await store.read({ ...query, level: "error" }, within);
  const stretch = ({ entries, cutAtMs }: LogPage, isError: boolean): Stretch => ({
    fromMs: cutAtMs ?? query.fromMs,
    toMs: query.toMs,
    cut: cutAtMs !== undefined,
    entries: entries.filter((entry) => reaches(entry, "error") === isError && entry.timeMs >= (cutAtMs ?? 0)).reverse(),
  });
  const gaps = [...all.gaps, ...grave.gaps];
  return { query: all.query, gaps, errors: stretch(grave, true), rest: stretch(all, false) };
}

async function compare(stretches: Stretch[], startMs: number, splitMs: number, isError: boolean): Promise<Change[]> {
  const readMs = (from: number, to: number) =>
    Math.max(1, sum(stretches.map(({ fromMs, toMs }) => Math.max(0, Math.min(to, toMs) - Math.max(from, fromMs)))));
  const afterPerBefore = readMs(splitMs, Number.POSITIVE_INFINITY) / readMs(startMs, splitMs);
  const entries = stretches.flatMap((stretch) => stretch.entries);
  const changes: Change[] = [];
  for (const [service, own] of grouped(entries, (entry) => entry.service)) {
    const messages = own.map(({ message }) => message);
    const split = own.filter(({ timeMs }) => timeMs < splitMs).length;
    const whole = stretches.at(-1)?.cut === false;
    for (const change of await newPatternsOffThread({ messages, split, afterPerBefore })) {
      const first = whole && change.change === "new" ? own[messages.indexOf(change.example, split)] : undefined;
      changes.push({ ...change, service, isError, firstMs: first?.timeMs });
    }
  }
  return changes;
}

/** One for each service, from its most frequent new error. One line is unusual, and a hundred are clearly wrong. */
function signsOf(errors: Change[], hasHistory: boolean): Sign[] {
  const worst = distinctBy(errors, ({ service }) => service);
  return worst.slice(0, MOST_SIGNS).map(({ service, example, before, after, firstMs }) => {
    const quote = clip(example, 160);
    return {
      kind: "logs",
      service,
      strength: hasHistory ? Math.min(0.8, 0.3 + 0.2 * Math.log10(after)) : 0.3,
      since: firstMs === undefined ? undefined : isoTime(firstMs),
      says: before
        ? { en: `An error is logged far more often (${after}×): ${quote}`, zh: `错误日志激增（${after} 条）：${quote}` }
        : { en: `A new error is logged (${after}×): ${quote}`, zh: `出现新的错误日志（${after} 条）：${quote}` },
    };
  });
}

function describe(changes: Change[], services: string[], splitMs: number): string[] {
  const scope = `since ${isoTime(splitMs)} in the logs of ${clip(services.join(", "), 300)}`;
  if (changes.length === 0) return [`No message is new or much more frequent ${scope}.`];
  const errors = counted(changes.filter(({ isError }) => isError).length, "error");
  const lines = changes.slice(0, CHANGES_SHOWN).map(({ service, isError, before, after, template, example }) => {
    const change = `${before ? "More frequent" : "New"}${isError ? " error" : ""}`;
    const sample = isError && example !== template ? `\n  e.g. ${clip(example, 240)}` : "";
    return `${change} [${service}] ${after}×, ${before} before: ${clip(template, 240)}${sample}`;
  });
  if (changes.length > lines.length) lines.push(`…and ${changes.length - lines.length} more.`);
  return [`${counted(changes.length, "message")} (${errors}) new or much more frequent ${scope}.`, ...lines];
}
