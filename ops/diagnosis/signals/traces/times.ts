import { groupBy } from "../../../../core/util/collections.ts";
import { pauseTime } from "../../../analysis/gc/verdict.ts";
import { maxBy, mean, median, sum } from "../../../analysis/stats.ts";
import { UNUSUAL } from "../strength.ts";
import { criticalPath, durationMs } from "./blame.ts";
import { type Finding, findRise, judge, type Rise, saturating } from "./rise.ts";
import type { Span } from "./trace.ts";
import { isFair, operationOf, type Request, type Visit } from "./visits.ts";

/** Where time can go: into an operation of `service`, or on the way to it from `caller`. */
interface Part {
  kind: "latency" | "network";
  service: string;
  /** Also set for an untraced service, whose time cannot be told from that of the way to it. */
  caller?: string;
  operation: string;
}

/** One request's time in one part. A request that comes by ten times is still one observation. */
interface Timing {
  part: Part;
  id: string;
  timeMs: number;
  eachMs: number;
  /** How long the request waited for this part over all its visits, and how long it took in all. */
  waitedMs: number;
  requestMs: number;
}

const partKey = ({ kind, service, caller, operation }: Part) => `${kind}\n${service}\n${caller}\n${operation}`;

/** `around` is the service that alerted, whose wait is the one that counts. */
function timingsOf(request: Request, around?: string): Timing[] {
  const { trace, timeMs, visits } = request;
  const top = visits.find(({ entry }) => entry.service === around)?.entry ?? trace.root;
  const waited = criticalPath(top);
  const spent: { part: Part; ms: number; spans: Span[] }[] = [];
  for (const visit of visits) {
    const { service } = visit.entry;
    const part: Part = { kind: "latency", service, operation: operationOf(visit.entry) };
    const counts = isFair(request, visit);
    if (counts) spent.push({ part, ms: ownMs(visit), spans: visit.spans });
    for (const { callee, client, server } of visit.calls) {
      if (!client || !(counts || callee === request.soughtFor)) continue;
      const operation = server ? `${service} → ${callee}` : operationOf(client);
      const part: Part = { kind: server ? "network" : "latency", service: callee, caller: service, operation };
      // Each duration is by one machine's clock, so clocks that disagree do no harm.
      spent.push({ part, ms: Math.max(0, durationMs(client) - (server ? durationMs(server) : 0)), spans: [client] });
    }
  }
  return groupBy(spent, ({ part }) => partKey(part)).map((own) => {
    const totalMs = sum(own.map(({ ms }) => ms));
    const waitedMs = sum(own.flatMap(({ spans }) => spans.map((span) => waited.get(span) ?? 0)));
    const measured = { id: trace.id, timeMs, eachMs: totalMs / own.length, waitedMs };
    return { part: own[0].part, ...measured, requestMs: durationMs(top) };
  });
}

/** The time in which none of its calls was under way. */
function ownMs({ entry, calls }: Visit): number {
  const waits = calls.flatMap(({ client, server }) => client ?? server ?? []).sort((a, b) => a.startMs - b.startMs);
  let [ms, cursorMs] = [0, entry.startMs];
  for (const { startMs, endMs } of waits) {
    ms += Math.max(0, Math.min(startMs, entry.endMs) - cursorMs);
    cursorMs = Math.max(cursorMs, endMs);
  }
  return ms + Math.max(0, entry.endMs - cursorMs);
}

type Measure = "eachMs" | "waitedMs" | "requestMs";

interface Slowed extends Part, ReturnType<typeof judge> {
  rise: Rise<Timing>;
}

/** The tail of durations is long: of those beyond the longest known, one in ten is ten times as long. */
const TAIL = Math.LOG10E;
/** A link with fewer calls than this cannot be called well. */
const ENOUGH_CALLS = 5;
/** A link that has gained less than this share of another's extra time is not slow for the same reason. */
const ALIKE = 0.2;

/** Finds the services whose own time, or whose network time, has grown. `around` is the service that alerted. */
export function slowdowns(requests: Request[], around?: string): Finding[] {
  const timings = requests.flatMap((request) => timingsOf(request, around));
  const series = groupBy(timings, ({ part }) => partKey(part));
  const slowed = series.flatMap((own) => slowdownOf(own, series.length) ?? []);
  const blamed = slowed.map((one) => ({ ...one, ...endAtFault(one, slowed, series) }));
  return groupBy(blamed, ({ kind, service }) => `${kind} ${service}`).flatMap((own) => {
    const worst = maxBy(own, ({ strength }) => strength);
    if (!worst) return [];
    const { kind, service, strength, since, over, rise } = worst;
    const extraIn = (parts: Timing[][]) => sum(parts.map((part) => extraWaitMs(part, rise.after[0]?.timeMs ?? 0)));
    const here = extraIn(own.map(({ rise }) => [...rise.before, ...rise.after]));
    const [was, is] = [rise.before, rise.after].map((part) => pauseTime(typical(part, "eachMs")));
    const slowest = maxBy(rise.hits, ({ eachMs }) => eachMs);
    const says =
      kind === "network"
        ? { en: `A call spends ${is} on the network, up from ${was}`, zh: `调用的网络耗时从 ${was} 升至 ${is}` }
        : { en: `Its own time is ${is} a request, up from ${was}`, zh: `自身耗时从 ${was} 升至 ${is}` };
    const explains = here && here / extraIn(series);
    return [{ kind, service, strength, since, over, explains, says, quote: worst.operation, example: slowest?.id }];
  });
}

/** A mean that follows a slow tenth of the requests, but not a stray one. */
function typical(timings: Timing[], measure: Measure): number {
  const values = timings.map((timing) => timing[measure]).sort((a, b) => a - b);
  const most = values[Math.floor(0.95 * (values.length - 1))] ?? 0;
  return mean(values.map((value) => Math.min(value, most)));
}

function extraWaitMs(timings: Timing[], sinceMs: number): number {
  const after = timings.filter(({ timeMs }) => timeMs >= sinceMs);
  const before = timings.slice(0, timings.length - after.length);
  return Math.max(0, after.length * (typical(after, "waitedMs") - typical(before, "waitedMs")) || 0);
}

/** A fault may slow every request or a few, so ever more of the slowest are tried as the slow ones. */
function slowdownOf(timings: Timing[], tries: number): Slowed | undefined {
  const longest = timings.map(({ eachMs }) => eachMs).sort((a, b) => b - a);
  const limits = new Set<number | undefined>();
  for (let count = 1; count < longest.length; count = Math.ceil(count * 1.4)) limits.add(longest[count]);
  const found = [...limits].flatMap((limit = 0) => {
    const rise = findRise(timings, ({ eachMs }) => eachMs > limit);
    if (!rise?.hits[0]) return [];
    const known = maxBy(rise.before, ({ eachMs }) => eachMs)?.eachMs ?? 0;
    // Ranks cannot tell a little longer than ever from a hundred times as long.
    const beyond = rise.hits.map(({ eachMs }) => (known && eachMs > known ? Math.log10(eachMs / known) - TAIL : 0));
    const surprise = rise.surprise + Math.max(0, sum(beyond));
    // Most series have not changed, and their size need not be worked out.
    if (judge({ ...rise, surprise }, 1, tries).strength < UNUSUAL) return [];
    return [{ ...rise.hits[0].part, rise, ...judge({ ...rise, surprise }, sizeOf(rise), tries) }];
  });
  const best = maxBy(found, ({ strength }) => strength);
  return best && best.strength >= UNUSUAL ? best : undefined;
}

const extraMs = ({ before, after }: Rise<Timing>, measure: Measure) =>
  typical(after, measure) - typical(before, measure);

/**
 * The extra time against the part's own usual time, and against that of the whole request. Both must be felt: a part
 * that takes three times as long, and makes its requests wait three quarters longer, is clearly wrong.
 */
function sizeOf(rise: Rise<Timing>): number {
  const usualMs = (measure: Measure) => median(rise.before.map((timing) => timing[measure]));
  return Math.min(
    saturating(extraMs(rise, "eachMs") / usualMs("eachMs"), 4 / 3),
    saturating(extraMs(rise, "waitedMs") / usualMs("requestMs"), 0.5),
  );
}

/** A slow link is the callee's, unless the caller's other links are about as slow and so tell of the caller. */
function endAtFault({ kind, service, caller, rise }: Slowed, slowed: Slowed[], series: Timing[][]) {
  if (!caller) return { kind, service };
  const linksAt = (end: string, parts: Part[]) =>
    new Set(
      parts
        .filter((part) => part.caller && (part.caller === end || part.service === end))
        .map((part) => `${part.caller}\n${part.service}`),
    );
  const alike = slowed.filter((other) => extraMs(other.rise, "eachMs") >= ALIKE * extraMs(rise, "eachMs"));
  const sinceMs = rise.after[0]?.timeMs ?? 0;
  const busy = series.flatMap((own) => ((own.at(-ENOUGH_CALLS)?.timeMs ?? 0) >= sinceMs && own[0]?.part) || []);
  const guilt = (end: string) => {
    const slow = linksAt(end, alike);
    return slow.size - [...linksAt(end, busy)].filter((link) => !slow.has(link)).length;
  };
  return guilt(caller) > Math.max(1, guilt(service))
    ? { kind: "network" as const, service: caller }
    : { kind, service };
}
