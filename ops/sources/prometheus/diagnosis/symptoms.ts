import type { Phrase } from "../../../../core/signs.ts";
import type { Window } from "../toolkit/window.ts";
import { show } from "./figures.ts";
import { type Finding, findingOf, type Quantity } from "./findings.ts";
import { findRise, grewBy, type Matters, type Rise, strengthBetween } from "./rise.ts";
import { groupBy } from "./scope.ts";
import { averageOf, failsMore, failsOften, type Tally, takesLonger } from "./significance.ts";
import {
  byService,
  edgesOf,
  type Flow,
  type Load,
  perRequest,
  recentTallyOf,
  type Traffic,
  tallyOf,
  together,
} from "./traffic.ts";

/** A way in which requests go badly, and how to tell that from chance. */
export interface Symptom extends Quantity {
  matters: Matters;
  isReal(tried: Tally, usual: Tally): boolean;
  strength(level: number, before: number): number;
}

const LEAST_ERROR_SHARE = 0.02;
const FAILING_SHARE = 0.25;
const LEAST_DELAY_SECONDS = 0.05;

export const MORE_ERRORS: Symptom = {
  kind: "errors",
  title: { en: "Error rate", zh: "错误率" },
  unit: "ratio",
  matters: grewBy(2, LEAST_ERROR_SHARE),
  isReal: failsMore,
  strength: (level, before) => strengthBetween(level - (before || 0), LEAST_ERROR_SHARE, 0.5),
};

/** More errors than before, or so many that the past is no excuse. */
export const ERRORS: Symptom = {
  ...MORE_ERRORS,
  matters: (level, before) => level >= FAILING_SHARE || MORE_ERRORS.matters(level, before),
  isReal: (tried, usual) =>
    failsMore(tried, usual) || (failsOften(tried) && (usual.requests === 0 || averageOf(usual) >= FAILING_SHARE)),
};

export const LATENCY: Symptom = {
  kind: "latency",
  title: { en: "Mean latency", zh: "平均延迟" },
  unit: "seconds",
  matters: grewBy(1.5, LEAST_DELAY_SECONDS),
  isReal: takesLonger,
  strength: (level, before) => strengthBetween(level - before, LEAST_DELAY_SECONDS, 1),
};

/** `past` is what to hold a load against when it has no past of its own. */
function worsening(symptom: Symptom, load: Load, window: Window, past = load): Rise | undefined {
  const normalOf = (one: Load) => tallyOf(one, window.from, window.normalUntil - 1);
  const usual = normalOf(load).requests > 0 ? normalOf(load) : normalOf(past);
  const orUsual = (before: number) => (Number.isNaN(before) ? averageOf(usual) : before);
  const rise = findRise(perRequest(load), window, (level, before) => symptom.matters(level, orUsual(before)));
  if (!rise) return undefined;
  // Where history is short, the calm just before the rise is most of what there is to compare with.
  const calm = tallyOf(load, window.from, rise.from - window.rateSeconds);
  const tried = recentTallyOf(load, rise.from, rise.to, window);
  if (![usual, calm].some((past) => past.requests >= usual.requests && symptom.isReal(tried, past))) return undefined;
  return { ...rise, before: orUsual(rise.before) };
}

/**
 * A finding for each service that got worse: as a whole, in one instance, or else in its callers' eyes, which is
 * the only view there is of one that is unreachable or has no metrics.
 */
export function findSymptoms(
  symptom: Symptom,
  { served, sent }: Traffic,
  window: Window,
  explain: (service: string, rise: Rise) => Phrase[],
) {
  const findingFor = (service: string, load: Load, rise: Rise, notes: Phrase[], instance?: string) =>
    findingOf(symptom, { service, instance, ...perRequest(load) }, rise, {
      strength: symptom.strength(rise.level, rise.before),
      notes,
    });

  const own = byService(served).flatMap(([service, flows]): Finding[] => {
    const whole = together(flows);
    const instances = instancesOf(flows);
    const bad = instances.flatMap((one) => {
      const rise = instances.length > 1 && worsening(symptom, one, window, whole);
      return rise ? [{ ...one, rise }] : [];
    });
    const rise = worsening(symptom, whole, window);
    if (!rise) {
      return bad.map((one) => {
        const where = { en: `on instance ${one.instance}`, zh: `见于实例 ${one.instance}` };
        return findingFor(service, one, one.rise, [where, ...explain(service, one.rise)], one.instance);
      });
    }
    const [only] = bad.length === 1 ? bad : [];
    const level = only && show[symptom.unit](only.rise.level);
    const where = only
      ? [{ en: `${level} on ${only.instance} alone`, zh: `仅 ${only.instance} 异常，为 ${level}` }]
      : [];
    return [findingFor(service, whole, rise, [...where, ...explain(service, rise)], only?.instance)];
  });

  const edges = edgesOf(sent);
  const seen = edges
    .filter(({ callee }) => !own.some(({ service }) => service === callee))
    .flatMap((edge) => {
      const rise = worsening(symptom, edge, window);
      const note = { en: `in calls from ${edge.caller}`, zh: `见于 ${edge.caller} 发起的调用` };
      return rise ? [findingFor(edge.callee, edge, rise, [note])] : [];
    });

  const examined = [
    ...byService(served).map(([service, flows]) => ({ service, ...perRequest(together(flows)) })),
    ...edges.map((edge) => ({ service: edge.callee, ...perRequest(edge) })),
  ];
  return { findings: [...own, ...seen], examined };
}

const instancesOf = (flows: Flow[]) =>
  [...groupBy(flows, ({ instance }) => instance ?? "")].map(([instance, own]) => ({ instance, ...together(own) }));
