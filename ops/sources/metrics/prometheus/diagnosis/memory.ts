import { counted } from "../../../../analysis/amounts.ts";
import { latest, pointsOf } from "../../../../analysis/series.ts";
import { sum } from "../../../../analysis/stats.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import { steadyGrowth, strengthBetween } from "../../../../diagnosis/signals/strength.ts";
import { allIn, growthOf, type Level, readLimits, readResource, sameInstance } from "../survey/levels.ts";
import { presentLevels } from "../survey/present.ts";
import { diagnosticTool, nothingFound } from "../survey/scope.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";
import type { Window } from "../toolkit/window.ts";
import { type Finding, findingOf, highest, nameOf, report } from "./findings.ts";
import { type Rise, risesIn } from "./rises.ts";

const MEMORY: Quantity = { kind: "memory", title: { en: "Memory", zh: "内存" }, unit: "bytes" };

const GROWN = 1.25;
/** Shares of what it may use. Growth that leaves nearly all of that free harms nobody. */
const [NOTICEABLE, TIGHT_HOST, NEAR_LIMIT] = [0.06, 0.8, 0.9];
const ASSUMED_LIMIT_BYTES = 2 ** 30;
/** One restart is as likely a deploy. */
const LEAST_RESTARTS = 2;

const changed = ({ values: [then = 0, now = 0] }: Level) => Number(now > (then || 0) + 0.5);

export const checkMemory = diagnosticTool(
  "check_memory",
  "Find memory leaks and jumps, use near the limit, OOM kills and repeated restarts.",
  async (scope) => {
    const { window } = scope;
    const limitOf = await readLimits(scope, "memoryLimitBytes");
    const isTight = (one: Level) => (one.values[1] ?? 0) >= NEAR_LIMIT * (limitOf(one) ?? Number.NaN);
    const read = await Promise.all([
      readResource(scope, "memoryBytes", (one) => growthOf(one) + Number(isTight(one))),
      readResource(scope, "oomKills", changed),
      readResource(scope, "restarts", changed),
      readResource(scope, "startTime", changed),
    ]);
    const [use = [], kills = [], restarts = [], starts = []] = read.map((answers) =>
      answers.flatMap(({ close }) => close),
    );
    const examined = allIn(read.flat());
    if (examined.length === 0) return nothingFound(scope, "memory metrics");

    const chartFor = (one: Level) => {
      const memory = use.find(sameInstance(one));
      return memory ? chartOf(MEMORY.title, MEMORY.unit, [{ ...memory, label: nameOf(one) }]) : undefined;
    };
    const uncounted = starts.filter((one) => !restarts.some(sameInstance(one)));
    const events = [
      ...kills.map((one) => ({ one, finding: killed(one, window) })),
      ...restarts.map((one) => ({ one, finding: restarted(one, window, (gain) => gain) })),
      // A start time is worked out from the uptime, and so may waver by a second.
      ...uncounted.map((one) => ({ one, finding: restarted(one, window, (gain) => Number(gain > 1)) })),
    ];
    const rises = await risesIn(scope, read[0], { factor: 1.05, isCyclic: true });
    const findings = [
      ...rises.flatMap((rise) => growth(rise, limitOf(rise.item), window) ?? []),
      ...events.flatMap(({ one, finding }) => (finding ? [{ ...finding, chart: chartFor(one) }] : [])),
    ];
    const processes = allIn(read[0]).filter(({ host }) => !host);
    const notes = highest(MEMORY, processes);
    return report(scope, {
      trouble: "memory trouble",
      kinds: ["memory"],
      examined,
      findings,
      notes,
      answers: read.flat(),
      present: () => presentLevels(scope, MEMORY, read[0]),
    });
  },
);

function growth(rise: Rise, limit: number | undefined, window: Window): Finding | undefined {
  const { item, shift, hasRisen, seasonal } = rise;
  const level = shift.over ? shift.level : latest(item);
  const usual = shift.level - rise.gain;
  const share = limit ? level / limit : 0;
  // A leak that is older than the window has no calm past to stand out from.
  const perSecond = level > 1.05 * usual ? steadyGrowth(item, (hasRisen && shift.onset) || window.from) : undefined;
  const isLarge = level >= GROWN * usual && level - usual >= NOTICEABLE * (limit ?? ASSUMED_LIMIT_BYTES);
  // Every process grows as it starts, so a new one has to outgrow its service's other instances.
  const isNew = Number.isNaN(shift.before);
  const hasGrown = (hasRisen || (perSecond !== undefined && !isNew)) && (isLarge || share >= NEAR_LIMIT);
  if (share < NEAR_LIMIT && (!hasGrown || (item.host && share < TIGHT_HOST))) return undefined;

  const factor = level / (usual || level);
  let strength = perSecond
    ? Math.max(0.6, strengthBetween(factor, 1, 4))
    : Math.min(0.6, strengthBetween(factor, GROWN, 8));
  if (share >= NEAR_LIMIT && hasGrown) strength = Math.max(strength, Math.min(1, share));

  const pace = perSecond && show.bytes(perSecond * 60);
  const left = perSecond && limit && share < 1 && show.seconds((limit - level) / perSecond);
  const notes = [
    pace
      ? { en: `growing steadily by ${pace} a minute, as a leak does`, zh: `每分钟持续增长 ${pace}，疑似泄漏` }
      : undefined,
    hasGrown && !pace && { en: "not growing steadily", zh: "并非持续增长" },
    limit ? { en: `${show.ratio(share)} of its limit`, zh: `已达上限的 ${show.ratio(share)}` } : undefined,
    left ? { en: `which it reaches in ${left}`, zh: `预计 ${left} 后耗尽` } : undefined,
  ];
  const told = { ...shift, level, onset: hasRisen ? shift.onset : undefined };
  return findingOf(MEMORY, item, told, { strength, notes, threshold: limit, seasonal: seasonal && share < NEAR_LIMIT });
}

const whose = ({ service, instance, namespace }: Level) => ({ service, instance, namespace });

function killed(one: Level, window: Window): Finding | undefined {
  const { total, since } = eventsOf(one, window, (gain) => gain);
  if (total < 1) return undefined;
  const says = { en: counted(total, "OOM kill"), zh: `发生 ${total} 次 OOM kill` };
  return { kind: "memory", ...whose(one), strength: one.host ? 0.6 : 1, since, says };
}

function restarted(one: Level, window: Window, restartsIn: (gain: number) => number): Finding | undefined {
  const { total, since } = eventsOf(one, window, restartsIn);
  if (total < LEAST_RESTARTS) return undefined;
  const says = { en: `Restarted ${total} times`, zh: `重启了 ${total} 次` };
  return { kind: "crashing", ...whose(one), strength: strengthBetween(total, 1, 5), since, says };
}

/** Counts from the rises of a series since normal times. A fall is a counter's reset. */
function eventsOf(one: Level, { normalUntil }: Window, eventsIn: (gain: number) => number) {
  const points = pointsOf(one);
  const events = points
    .map(({ time, value }, at) => ({ time, amount: eventsIn(value - (points[at - 1]?.value ?? value)) }))
    .filter(({ time, amount }) => time >= normalUntil && amount > 0);
  return { total: Math.round(sum(events.map(({ amount }) => amount))), since: events[0] && timeOf(events[0].time) };
}
