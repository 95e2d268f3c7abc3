import type { Series } from "../series.ts";
import { maxBy, mean, sum } from "../stats.ts";
import { measureShift, type Shift } from "./shift.ts";

export type SeriesByService = Record<string, Record<string, Series>>;
export type Edge = readonly [caller: string, callee: string];

export interface Service {
  name: string;
  shifts: Shift[];
  callers: Service[];
  callees: Service[];
}

/** What callers feel, and so what travels up the call graph. */
export const SYMPTOMS = ["latency", "errors"] as const;
export type Symptom = (typeof SYMPTOMS)[number];

/** The strength from which a move is taken at face value. */
const CLEAR = 1.5;
const PERCENTILE = /p\d\d|quantile|percentile|median|max/i;

export function measureServices(series: SeriesByService, incidentAt: number, edges: readonly Edge[]): Service[] {
  const services = new Map<string, Service>();
  for (const [name, metrics] of Object.entries(series)) {
    const shifts = Object.entries(metrics).flatMap(([metric, one]) => measureShift(metric, one, incidentAt) ?? []);
    services.set(name, { name, shifts, callers: [], callees: [] });
  }
  for (const [caller, callee] of edges.map((edge) => edge.map((name) => services.get(name)))) {
    if (!caller || !callee || caller === callee || caller.callees.includes(callee)) continue;
    caller.callees.push(callee);
    callee.callers.push(caller);
  }
  return [...services.values()];
}

const shiftsOf = (service: Service, kind: Shift["kind"]) => service.shifts.filter((shift) => shift.kind === kind);

export const strongest = (service: Service, kind: Shift["kind"]): Shift | undefined =>
  maxBy(shiftsOf(service, kind), ({ strength }) => strength);

/** Percentiles are views of one thing and have to agree; among other metrics, such as CPU and memory, one is enough. */
export function strengthOf(service: Service, kind: Shift["kind"]): number {
  const strengths = shiftsOf(service, kind).map(({ strength }) => strength);
  return (kind === "latency" || kind === "waiting" ? mean(strengths) : Math.max(0, ...strengths)) || 0;
}

/** From 0 to 1. */
export const certainty = (strength: number): number => Math.min(1, strength / CLEAR);

/** The share, from 0 to 1, of one service's symptom that the same symptom in a service below it can account for. */
export function explainedShare(above: Service, below: Service, symptom: Symptom): number {
  const calls = requestRate(below) / requestRate(above);
  const callsPerRequest = Number.isFinite(calls) ? calls : 1;
  const harmed = shiftsOf(above, symptom).filter(({ strength }) => strength > 0);
  // Averages add up along a chain of calls and percentiles do not, so those serve only when there is nothing else.
  const averages = harmed.filter(({ metric }) => !PERCENTILE.test(metric));
  const felt = averages.length > 0 ? averages : harmed;
  const shares = felt.map(({ metric, harm, strength }) => {
    // A callee that is down counts no errors of its own, and shows its failure in another metric.
    const twin = below.shifts.find((shift) => shift.metric === metric && (symptom === "latency" || shift.harm > 0));
    // Metrics with different names may have different units, and then only their strengths can be compared.
    const share = twin ? (twin.harm * callsPerRequest) / harm : strengthOf(below, symptom) / strength;
    const credible = twin ? Math.min(1, twin.strength / Math.min(strength, CLEAR)) : 1;
    return strength * Math.min(1, share) * credible;
  });
  return sum(shares) / sum(felt.map(({ strength }) => strength)) || 0;
}

function requestRate(service: Service): number {
  return shiftsOf(service, "requests")[0]?.incident ?? Number.NaN;
}

/** The service and everything it calls, however indirectly. */
export function dependenciesOf(service: Service): Set<Service> {
  const reached = new Set([service]);
  for (const { callees } of reached) for (const callee of callees) reached.add(callee);
  return reached;
}
