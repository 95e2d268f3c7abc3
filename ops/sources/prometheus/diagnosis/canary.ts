import { pointsOf } from "../../../analysis/series.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";
import type { Window } from "../toolkit/window.ts";
import { show } from "./figures.ts";
import { type Finding, report } from "./findings.ts";
import { findRise } from "./rise.ts";
import { diagnosticTool, groupBy, nothingFound } from "./scope.ts";
import { averageOf } from "./significance.ts";
import { LATENCY, MORE_ERRORS, type Symptom } from "./symptoms.ts";
import { byService, type Flow, type Load, perRequest, readSide, recentTallyOf, together, totalOf } from "./traffic.ts";

interface Version extends Load {
  name: string;
  /** When it served its first and last requests in the window. */
  first: number;
  last: number;
  /** The instances that serve it now. */
  instances: Flow["instance"][];
}

interface Trial {
  service: string;
  symptom: Symptom;
  canary: Version;
  baseline: Version;
  from: number;
  to: number;
  window: Window;
}

/** With fewer requests than this, finding no difference does not clear a canary. */
const ENOUGH_REQUESTS = 100;
const MAX_NOTES = 10;

export const checkCanary = diagnosticTool(
  "check_canary",
  "Compare the errors and latency of versions of a service that run side by side. Small samples claim nothing.",
  async (scope) => {
    const { window } = scope;
    const [failures, seconds] = await Promise.all([
      readSide(scope, "served", "failures"),
      readSide(scope, "served", "seconds"),
    ]);
    const versioned = [...failures, ...seconds].filter(({ version }) => version);
    if (versioned.length === 0) return nothingFound(scope, "request metrics with a version label");

    const trials = [...trialsOf(failures, MORE_ERRORS, window), ...trialsOf(seconds, LATENCY, window)];
    const judged = trials.map((trial) => ({ trial, finding: judge(trial) }));
    const passed = judged.flatMap(({ trial, finding }) => (finding ? [] : [trial]));
    const undecided = new Set(passed.filter(isSmall).map(({ service }) => service));
    const notes = passed.slice(0, MAX_NOTES).map((trial) => {
      const verdict = isSmall(trial) ? "too few requests to tell" : "not significantly worse";
      return `${trial.service}: ${compare(trial).en}: ${verdict}.`;
    });
    return report(scope, {
      trouble: "a bad canary",
      kinds: ["canary"],
      examined: versioned.map(({ service, requests }) => ({
        service,
        ...(undecided.has(service) ? { times: [], values: [] } : requests),
      })),
      findings: judged.flatMap(({ finding }) => finding ?? []),
      notes: trials.length > 0 ? notes : ["No service is running two versions side by side."],
    });
  },
);

/** Versions are compared over the same time, so that what hurts them both blames neither. */
function trialsOf(flows: Flow[], symptom: Symptom, window: Window): Trial[] {
  // A rate needs two samples, so that of a version which was simply replaced overlaps its successor's by at most this.
  const lingerSeconds = window.rateSeconds - 2 * window.scrapeSeconds;
  return byService(flows).flatMap(([service, own]) => {
    const [baseline, ...canaries] = versionsOf(own, window);
    if (!baseline) return [];
    return canaries
      .map((canary) => {
        const from = Math.max(window.normalUntil, baseline.first, canary.first);
        return { service, symptom, canary, baseline, from, to: Math.min(baseline.last, canary.last), window };
      })
      .filter(({ canary, from, to }) => {
        const runsElsewhere = baseline.instances.some((instance) => !canary.instances.includes(instance));
        return to - from > (runsElsewhere ? 0 : lingerSeconds);
      });
  });
}

/** The baseline comes first: the oldest, or else clearly the busiest, or else the lowest by name. */
function versionsOf(flows: Flow[], window: Window): Version[] {
  const versions = [...groupBy(flows, ({ version }) => version ?? "")].flatMap(([name, own]) => {
    const load = together(own);
    const busy = pointsOf(load.requests).filter(({ value }) => value > 0);
    const [first, last] = [busy[0]?.time, busy.at(-1)?.time];
    const instances = own.filter(({ requests }) => requests.values.at(-1)).map(({ instance }) => instance);
    return name && first && last && last >= window.since - window.rateSeconds
      ? [{ ...load, name, first, last, instances }]
      : [];
  });
  const served = ({ requests }: Version) => totalOf(requests, window.from, window.to);
  return versions.sort((a, b) => {
    if (Math.abs(a.first - b.first) > window.rateSeconds) return a.first - b.first;
    const busier = Math.log2(served(b) / served(a));
    return Math.abs(busier) > 0.5 ? busier : a.name.localeCompare(b.name, "en", { numeric: true });
  });
}

const talliesOf = ({ canary, baseline, from, to, window }: Trial) =>
  [recentTallyOf(canary, from, to, window), recentTallyOf(baseline, from, to, window)] as const;

const isSmall = (trial: Trial) => talliesOf(trial).some(({ requests }) => requests < ENOUGH_REQUESTS);

function judge(whole: Trial): Finding | undefined {
  const { service, symptom, canary, baseline, window } = whole;
  // A canary that turned bad late would hide behind its good start.
  const rise = findRise(perRequest(canary), window, symptom.matters);
  const trial = { ...whole, from: Math.max(whole.from, rise?.from ?? 0) };
  const [tried, usual] = talliesOf(trial);
  const [level, before] = [averageOf(tried), averageOf(usual)];
  if (!symptom.matters(level, before) || !symptom.isReal(tried, usual)) return undefined;
  const lines = [canary, baseline].map((version) => ({ label: version.name, ...perRequest(version) }));
  const began = rise?.onset ?? (canary.first > window.normalUntil ? canary.first : undefined);
  return {
    kind: "canary",
    service,
    strength: Number(Math.max(0.6, symptom.strength(level, before)).toFixed(2)),
    since: began === undefined ? undefined : timeOf(began),
    says: compare(trial),
    chart: chartOf(symptom.title, symptom.unit, lines),
  };
}

function compare(trial: Trial) {
  const { symptom, canary, baseline } = trial;
  const tallies = talliesOf(trial);
  const [tried, usual] = tallies.map((tally) => show[symptom.unit](averageOf(tally)));
  const sizes = tallies.map(({ requests }) => Math.round(requests));
  return {
    en: `${symptom.title.en} ${tried} on version ${canary.name} against ${usual} on ${baseline.name} (${sizes.join(" and ")} requests)`,
    zh: `版本 ${canary.name} 的${symptom.title.zh}为 ${tried}，${baseline.name} 为 ${usual}（请求数 ${sizes.join(" 和 ")}）`,
  };
}
