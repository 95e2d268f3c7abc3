import type { Phrase, SignKind } from "../../../../../core/tools/signs.ts";
import { added, divided, latest, scaled, totalOf } from "../../../../analysis/series.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import {
  CLEARLY_WRONG,
  steadyGrowth,
  strengthBetween,
  timesDrained,
  UNUSUAL,
} from "../../../../diagnosis/signals/strength.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { OF_TIME } from "../../../../diagnosis/topology/shapes.ts";
import { readConsumers } from "../survey/consumers.ts";
import { type Gauged, type Part, readFamily } from "../survey/family-levels.ts";
import { allIn, growthOf } from "../survey/levels.ts";
import { presentLevels } from "../survey/present.ts";
import { diagnosticTool, nothingFound, type Scope } from "../survey/scope.ts";
import { select } from "../toolkit/labels.ts";
import { findingOf, report } from "./findings.ts";
import { risesIn } from "./rises.ts";

const TITLES: Partial<Record<SignKind, Phrase>> = {
  pool: { en: "Pool", zh: "连接池" },
  threads: { en: "Threads", zh: "线程" },
  file_descriptors: { en: "File descriptors", zh: "文件描述符" },
  connections: { en: "Connections", zh: "连接数" },
  db_connections: { en: "Database connections", zh: "数据库连接" },
  db_locks: { en: "Locks", zh: "锁" },
  cache_memory: { en: "Cache memory", zh: "缓存内存" },
  backlog: { en: "Backlog", zh: "积压" },
};

const [TIGHT, EXHAUSTED] = [0.8, 0.9];
const GROWN = 3;
const LEAST_EVENTS = 5;
const BATCHES = 2;

export const checkSaturation = diagnosticTool(
  "check_saturation",
  "Find what is used up (pools, threads, file descriptors, connections), growing backlogs, and rising counts of failures.",
  async (scope) => {
    const { families } = scope.topology;
    const checked = await Promise.all([
      ...families.flatMap((family) => (family.shape === "usage" ? checkUsage(scope, family) : [])),
      ...families.flatMap((family) => (family.shape === "backlog" ? checkBacklog(scope, family) : [])),
      ...families.flatMap((family) => (family.shape === "events" ? checkEvents(scope, family) : [])),
    ]);
    const answers = checked.map(({ answer: { close, calm, leftOut } }) => ({ close, calm, leftOut }));
    const examined = allIn<Part>(answers);
    if (examined.length === 0) return nothingFound(scope, "metrics of limits or backlogs");
    const kinds = checked.flatMap(({ kind, answer }) =>
      kind !== "errors" && allIn<Part>([answer]).length > 0 ? kind : [],
    );
    return report(scope, {
      ...{ trouble: "anything used up or piling up", kinds: [...new Set(kinds)], examined, answers },
      findings: checked.flatMap(({ findings }) => findings),
      present: () => checked.flatMap(({ present }) => present()),
      reading: { consumes: examined.some(({ queue }) => queue) ? await readConsumers(scope) : undefined },
    });
  },
);

/** "Pool (hikaricp_connections_active main)". */
function quantityOf(kind: SignKind, { metrics }: Gauged, { part, queue }: Part, unit: Quantity["unit"]): Quantity {
  const [title, name] = [TITLES[kind], [metrics[0], part, queue].filter(Boolean).join(" ")];
  return {
    kind,
    unit,
    title: title ? { en: `${title.en} (${name})`, zh: `${title.zh}（${name}）` } : { en: name, zh: name },
  };
}

const total = (selector = "") => `sum(${select(selector)}) $by`;
const most = (selector = "", more = "") => `max(${select(selector)}${more}) $by`;

async function checkUsage(scope: Scope, family: Recognised<"usage">) {
  const { used, free, limit, full, kind = "saturation" } = family;
  const answer = await readFamily(scope, family, {
    queries: full ? [most(used ?? free)] : [total(used ?? free), limit ? most(limit, " > 0") : total(free)],
    shown({ other: second, ...one }) {
      const other = full ? { times: one.times, values: one.values.map(() => full) } : second;
      if (!other) return [];
      const whole = limit || full ? other : added([one, other]);
      return [{ ...one, ...divided(used ? one : added([whole, scaled(one, -1)]), whole), whole }];
    },
    stir: ({ values: [, now = 0] }) => (now >= TIGHT ? now : 0),
  });
  const quantity = (part: Part) => quantityOf(kind, family, part, "ratio");
  const rises = await risesIn(scope, [answer], { factor: 1.15, leastNoise: 0.02 });
  const findings = rises.flatMap(({ item, shift, hasRisen }) => {
    const level = shift.over ? shift.level : Math.max(shift.level, latest(item));
    // Two metrics whose names only look like a pair can come to any share at all.
    if (level < (hasRisen ? TIGHT : EXHAUSTED) || (family.by === "shape" && shift.before > 1.05)) return [];
    // Caches and some pools are always full.
    const strength = hasRisen ? strengthBetween(level, TIGHT - 0.05, 0.98) : Number.isNaN(shift.before) ? 0.5 : UNUSUAL;
    const figure = family.metrics[0]?.includes("bytes") ? show.bytes : show.number;
    const [taken, whole] = [figure(level * latest(item.whole)), figure(latest(item.whole))];
    const notes = [{ en: `${taken} of ${whole} in use`, zh: `已用 ${taken}，上限 ${whole}` }];
    const told = { ...shift, level, over: hasRisen && shift.over, onset: hasRisen ? shift.onset : undefined };
    const details = { strength, notes, threshold: 1, shared: item.shared, isOfLimit: true };
    return findingOf(quantity(item), item, told, details);
  });
  return { kind, answer, findings, present: () => presentLevels(scope, quantity, [answer]) };
}

async function checkBacklog(scope: Scope, family: Recognised<"backlog">) {
  const { metric, kind = "backlog", noise = 1 } = family;
  const answer = await readFamily(scope, family, {
    queries: [OF_TIME.test(metric) ? most(metric) : total(metric)],
    shown: (one) => [one],
    stir: (one) => ((one.values[1] ?? 0) >= GROWN * noise ? growthOf(one) : 0),
  });
  const quantity = (part: Part) => quantityOf(kind, family, part, /seconds/.test(metric) ? "seconds" : "number");
  const rises = await risesIn(scope, [answer], { factor: 2, leastNoise: noise, isCyclic: true });
  const findings = rises.flatMap(({ item, shift, hasRisen, gain, seasonal }) => {
    const level = shift.over ? shift.level : latest(item);
    const factor = level / Math.max(noise, shift.level - gain);
    // One that has grown since before the window has no calm past to stand out from.
    const perSecond = steadyGrowth(item, (hasRisen && shift.onset) || scope.window.from);
    if (hasRisen ? factor < GROWN : !perSecond || factor < 1.5 || level < 10 * GROWN * noise) return [];
    // Work that is done in batches piles up before each of them. Locks or throttling that recur are still faults.
    if (kind === "backlog" && timesDrained(item, level) >= BATCHES) return [];
    const pace = perSecond && show.number(perSecond * 60);
    const notes = [pace ? { en: `growing by ${pace} a minute`, zh: `每分钟增加 ${pace}` } : undefined];
    const strength = Math.max(strengthBetween(factor, GROWN / 2, 10 * GROWN), pace ? 0.8 : 0);
    const confinedTo = item.queue ? { queue: item.queue } : undefined;
    const told = { ...shift, level, onset: hasRisen ? shift.onset : undefined };
    const details = { strength, notes, seasonal, confinedTo, shared: item.shared };
    return findingOf(quantity(item), item, told, details);
  });
  return { kind, answer, findings, present: () => presentLevels(scope, quantity, [answer]) };
}

async function checkEvents(scope: Scope, family: Recognised<"events">) {
  const { metric, kind = "errors" } = family;
  const answer = await readFamily(scope, family, {
    queries: [`sum(rate(${select(metric)}[$rate])) $by`],
    shown: (one) => [one],
    stir: (one) => growthOf(one, GROWN),
  });
  const quantity = (part: Part) => quantityOf(kind, family, part, "per_second");
  const rises = await risesIn(scope, [answer], { factor: GROWN, isOfEvents: true, isCyclic: kind !== "errors" });
  const findings = rises.flatMap(({ item, series, shift, hasRisen, seasonal }) => {
    if (!hasRisen || totalOf(series, shift.from, shift.to) < LEAST_EVENTS) return [];
    // With nothing to hold a count against, its size is unknown.
    const strength = kind === "errors" ? 0.5 : CLEARLY_WRONG + 0.2 * shift.certainty;
    const details = { strength, seasonal, shared: item.shared };
    return findingOf(quantity(item), { ...item, ...series }, shift, details);
  });
  return { kind, answer, findings, present: () => presentLevels(scope, quantity, [answer]) };
}
