import { pointsOf } from "../../../analysis/series.ts";
import { sum } from "../../../analysis/stats.ts";
import { counted } from "../../host/readings.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";
import type { Window } from "../toolkit/window.ts";
import { show } from "./figures.ts";
import { type Finding, findingOf, highest, type Quantity, report } from "./findings.ts";
import { type Measured, readResource, sameInstance, usualAmong } from "./resources.ts";
import { findRise, grewBy, latest, steadyGrowth, strengthBetween } from "./rise.ts";
import { diagnosticTool, nameOf, nothingFound } from "./scope.ts";

const MEMORY: Quantity = { kind: "memory", title: { en: "Memory", zh: "内存" }, unit: "bytes" };

const grew = grewBy(1.25, 64 * 2 ** 20);
const NEAR_LIMIT = 0.9;
/** Below this share of its memory, a host's growth harms nobody. */
const TIGHT_HOST = 0.8;
/** One restart is as likely a deploy. */
const LEAST_RESTARTS = 2;

export const checkMemory = diagnosticTool(
  "check_memory",
  "Find memory leaks and jumps, use near the limit, OOM kills and repeated restarts.",
  async (scope) => {
    const { window } = scope;
    const [use, limits, kills, restarts, starts] = await Promise.all([
      readResource(scope, "memoryBytes"),
      readResource(scope, "memoryLimitBytes"),
      readResource(scope, "oomKills"),
      readResource(scope, "restarts"),
      readResource(scope, "startTime"),
    ]);
    const examined = [...use, ...kills, ...restarts, ...starts];
    if (examined.length === 0) return nothingFound(scope, "memory metrics");

    const chartFor = (one: Measured) => {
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
    const findings = [
      ...use.flatMap((one) => growth(one, use, limits.find(sameInstance(one)), window) ?? []),
      ...events.flatMap(({ one, finding }) => (finding ? [{ ...finding, chart: chartFor(one) }] : [])),
    ];
    const notes = highest(
      MEMORY,
      use.filter(({ host }) => !host),
    );
    return report(scope, { trouble: "memory trouble", kinds: ["memory"], examined, findings, notes });
  },
);

function growth(one: Measured, all: Measured[], limits: Measured | undefined, window: Window): Finding | undefined {
  const limit = limits && latest(limits);
  const shareOf = (bytes: number) => (limit ? bytes / limit : 0);
  const rise = findRise(one, window, (level, before) => {
    if (shareOf(level) >= NEAR_LIMIT) return true;
    if (one.host && shareOf(level) < TIGHT_HOST) return false;
    // Every process grows as it starts, so a new one has to outgrow its service's other instances.
    const usual = Number.isNaN(before) ? usualAmong(all, one, window) : before;
    return usual > 0 && grew(level, usual);
  });
  if (!rise) return undefined;

  const perSecond = rise.level > 1.05 * (rise.before || 0) ? steadyGrowth(one, rise.onset ?? window.from) : undefined;
  const hasGrown = perSecond !== undefined || grew(rise.level, rise.before);
  const share = shareOf(rise.level);
  const factor = rise.level / (rise.before || rise.level);
  let strength = perSecond
    ? Math.max(0.6, strengthBetween(factor, 1, 4))
    : Math.min(0.6, strengthBetween(factor, 1.25, 8));
  if (share >= NEAR_LIMIT && hasGrown) strength = Math.max(strength, Math.min(1, share));

  const pace = perSecond && show.bytes(perSecond * 60);
  const left = perSecond && limit && share < 1 && show.seconds((limit - rise.level) / perSecond);
  const notes = [
    pace
      ? { en: `growing steadily by ${pace} a minute, as a leak does`, zh: `每分钟持续增长 ${pace}，疑似泄漏` }
      : undefined,
    hasGrown && !pace && { en: "not growing steadily", zh: "并非持续增长" },
    limit ? { en: `${show.ratio(share)} of its limit`, zh: `已达上限的 ${show.ratio(share)}` } : undefined,
    left ? { en: `which it reaches in ${left}`, zh: `预计 ${left} 后耗尽` } : undefined,
  ];
  return findingOf(MEMORY, one, rise, { strength, notes, threshold: limit });
}

function killed(one: Measured, window: Window): Finding | undefined {
  const { total, since } = eventsOf(one, window, (gain) => gain);
  if (total < 1) return undefined;
  const says = { en: counted(total, "OOM kill"), zh: `发生 ${total} 次 OOM kill` };
  return { kind: "memory", service: one.service, instance: one.instance, strength: one.host ? 0.6 : 1, since, says };
}

function restarted(one: Measured, window: Window, restartsIn: (gain: number) => number): Finding | undefined {
  const { total, since } = eventsOf(one, window, restartsIn);
  if (total < LEAST_RESTARTS) return undefined;
  const says = { en: `Restarted ${total} times`, zh: `重启了 ${total} 次` };
  const strength = strengthBetween(total, 1, 5);
  return { kind: "crashing", service: one.service, instance: one.instance, strength, since, says };
}

/** Counts from the rises of a series since normal times. A fall is a counter's reset. */
function eventsOf(one: Measured, { normalUntil }: Window, eventsIn: (gain: number) => number) {
  const points = pointsOf(one);
  const events = points
    .map(({ time, value }, at) => ({ time, amount: eventsIn(value - (points[at - 1]?.value ?? value)) }))
    .filter(({ time, amount }) => time >= normalUntil && amount > 0);
  return { total: sum(events.map(({ amount }) => amount)), since: events[0] && timeOf(events[0].time) };
}
