import { added, pointsOf, totalOf } from "../../../../analysis/series.ts";
import { averageOf, beyondChance, type Tally } from "../../../../diagnosis/signals/chance.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { harmOf, MEASURES } from "../../../../diagnosis/signals/quantity.ts";
import { CONVINCING, findShift } from "../../../../diagnosis/signals/shift.ts";
import { CLEARLY_WRONG } from "../../../../diagnosis/signals/strength.ts";
import type { Answer } from "../survey/focus.ts";
import { allIn } from "../survey/levels.ts";
import { diagnosticTool, nothingFound } from "../survey/scope.ts";
import type { Load } from "../survey/streams.ts";
import { readVersions, type Versioned } from "../survey/versions.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";
import type { Window } from "../toolkit/window.ts";
import { type Finding, report } from "./findings.ts";
import { perRequest } from "./flows.ts";

/** With when it served its first and last requests in the window. */
type Version = Versioned["versions"][number] & { first: number; last: number };

interface Trial {
  service: string;
  measure: "errors" | "latency";
  canary: Version;
  baseline: Version;
  from: number;
  to: number;
  window: Window;
}

/** With fewer requests than this, finding no difference does not clear a canary. */
const ENOUGH_REQUESTS = 100;
const MAX_NOTES = 10;
/** Chance gives this many standard errors about once in 4,000 tries, and a scan makes many tries. */
const CONVINCING_SIGMAS = 3.5;
const LEAST_SAMPLE = 5;
const WORSE_BY = { errors: 2, latency: 1.5 };

export const checkCanary = diagnosticTool(
  "check_canary",
  "Compare the errors and latency of versions of a service that run side by side. Small samples claim nothing.",
  async (scope) => {
    const { window } = scope;
    const [failures, seconds] = await Promise.all([readVersions(scope, "failures"), readVersions(scope, "seconds")]);
    const versioned = allIn([...failures, ...seconds]);
    if (versioned.length === 0) return nothingFound(scope, "request metrics with a version label");

    const trials = [...trialsOf(failures, "errors", window), ...trialsOf(seconds, "latency", window)];
    const judged = trials.map((trial) => ({ trial, finding: judge(trial) }));
    const passed = judged.flatMap(({ trial, finding }) => (finding ? [] : [trial]));
    const undecided = new Set(passed.filter(isSmall).map(({ service }) => service));
    const notes = passed.slice(0, MAX_NOTES).map((trial) => {
      const verdict = isSmall(trial) ? "too few requests to tell" : "not significantly worse";
      return `${trial.service}: ${compare(trial).en}: ${verdict}.`;
    });
    const rest = passed.length > MAX_NOTES ? [`and ${passed.length - MAX_NOTES} more`] : [];
    return report(scope, {
      trouble: "a bad canary",
      kinds: ["canary"],
      examined: versioned.map(({ service, versions }) => ({
        service,
        ...(undecided.has(service) ? { times: [], values: [] } : added(versions.map(({ requests }) => requests))),
      })),
      findings: judged.flatMap(({ finding }) => finding ?? []),
      notes: trials.length > 0 ? [...notes, ...rest] : ["No service is running two versions side by side."],
    });
  },
);

/** Versions are compared over the same time, so that what hurts them both blames neither. */
function trialsOf(answers: Answer<Versioned>[], measure: Trial["measure"], window: Window): Trial[] {
  // A rate needs two samples, so that of a version which was simply replaced overlaps its successor's by at most this.
  const lingerSeconds = window.rateSeconds - 2 * window.scrapeSeconds;
  return answers
    .flatMap(({ close }) => close)
    .flatMap(({ service, versions: own }) => {
      const [baseline, ...canaries] = versionsOf(own, window);
      if (!baseline) return [];
      return canaries
        .map((canary) => {
          const from = Math.max(window.normalUntil, baseline.first, canary.first);
          return { service, measure, canary, baseline, from, to: Math.min(baseline.last, canary.last), window };
        })
        .filter(({ canary, from, to }) => {
          const runsElsewhere = baseline.instances.some((instance) => !canary.instances.includes(instance));
          return to - from > (runsElsewhere ? 0 : lingerSeconds);
        });
    });
}

/** The baseline comes first: the oldest, or else clearly the busiest, or else the lowest by name. */
function versionsOf(all: Versioned["versions"], window: Window): Version[] {
  const versions = all.flatMap((version) => {
    const busy = pointsOf(version.requests).filter(({ value }) => value > 0);
    const [first, last] = [busy[0]?.time, busy.at(-1)?.time];
    return first && last && last >= window.since - window.rateSeconds ? [{ ...version, first, last }] : [];
  });
  const served = ({ requests }: Version) => totalOf(requests, window.from, window.to);
  return versions.sort((a, b) => {
    if (Math.abs(a.first - b.first) > window.rateSeconds) return a.first - b.first;
    const busier = Math.log2(served(b) / served(a));
    return Math.abs(busier) > 0.5 ? busier : a.name.localeCompare(b.name, "en", { numeric: true });
  });
}

/** A rate spreads each request over its whole range, so a plain sum misses part of the newest ones. */
function recentTallyOf(load: Load, from: number, to: number, window: Window): Tally {
  const unspread = (window.rateSeconds / window.step - 1) / 2;
  const count = (rate: Load["requests"]) => totalOf(rate, from, to) + unspread * totalOf(rate, window.to, to);
  return { requests: count(load.requests), amount: count(load.amount) };
}

const talliesOf = ({ canary, baseline, from, to, window }: Trial) =>
  [recentTallyOf(canary, from, to, window), recentTallyOf(baseline, from, to, window)] as const;

const isSmall = (trial: Trial) => talliesOf(trial).some(({ requests }) => requests < ENOUGH_REQUESTS);

function judge(whole: Trial): Finding | undefined {
  const { service, measure, canary, baseline, window } = whole;
  const of = measure === "errors" ? "failures" : "durations";
  // A canary that turned bad late would hide behind its good start.
  const watch = { ...window, smearSeconds: window.rateSeconds };
  const shift = findShift({ ...perRequest(canary), of, perSecond: canary.requests.values }, watch);
  const rise = shift && shift.certainty >= CONVINCING ? shift : undefined;
  const trial = { ...whole, from: Math.max(whole.from, rise?.from ?? 0) };
  const [tried, usual] = talliesOf(trial);
  const [level, before] = [averageOf(tried), averageOf(usual)];
  if ((measure === "errors" ? tried.amount : tried.requests) < LEAST_SAMPLE) return undefined;
  if (!(level >= WORSE_BY[measure] * before && beyondChance(of, tried, usual) >= CONVINCING_SIGMAS)) return undefined;
  const lines = [canary, baseline].map((version) => ({ label: version.name, ...perRequest(version) }));
  const began = rise?.onset ?? (canary.first > window.normalUntil ? canary.first : undefined);
  return {
    kind: "canary",
    service,
    strength: Number(Math.max(CLEARLY_WRONG, harmOf(measure, level, before)).toFixed(2)),
    since: began === undefined ? undefined : timeOf(began),
    says: compare(trial),
    chart: chartOf(MEASURES[measure].title, MEASURES[measure].unit, lines),
  };
}

function compare(trial: Trial) {
  const { measure, canary, baseline } = trial;
  const symptom = MEASURES[measure];
  const tallies = talliesOf(trial);
  const [tried, usual] = tallies.map((tally) => show[symptom.unit](averageOf(tally)));
  const sizes = tallies.map(({ requests }) => Math.round(requests));
  return {
    en: `${symptom.title.en} ${tried} on version ${canary.name} against ${usual} on ${baseline.name} (${sizes.join(" and ")} requests)`,
    zh: `版本 ${canary.name} 的${symptom.title.zh}为 ${tried}，${baseline.name} 为 ${usual}（请求数 ${sizes.join(" 和 ")}）`,
  };
}
