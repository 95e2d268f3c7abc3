import { maxBy, rounded, sum } from "../stats.ts";
import { type Clue, READINGS } from "./clues.ts";
import {
  dependenciesOf,
  type Edge,
  explainedShare,
  measureServices,
  type SeriesByService,
  type Service,
  SYMPTOMS,
  strengthOf,
  strongest,
} from "./service.ts";
import { describeShift } from "./shift.ts";

export interface Incident {
  series: SeriesByService;
  /** Unix seconds. Earlier points are the normal period; `estimateIncidentAt` finds it when nobody knows. */
  incidentAt: number;
  /** The metric that alerted. */
  target?: { service: string; metric: string };
  edges?: readonly Edge[];
}

export interface Cause {
  service: string;
  /** Noise alone stays below about 1; a clear fault scores 3 or more. */
  score: number;
  why: string;
}

/** What a clue is still worth for each way in which it does not fit the alert. */
const UNRELATED = 0.1;

/** Likeliest first. A service that nothing points at is left out. */
export function rankCauses({ series, incidentAt, target, edges = [] }: Incident): Cause[] {
  const services = measureServices(series, incidentAt, edges);
  const alerted = services.find(({ name }) => name === target?.service);
  const relevance = alerted && target ? relevanceTo(alerted, target.metric) : () => 1;
  const clues = services
    .flatMap((service) => READINGS.flatMap((read) => read(service)))
    .map((clue) => ({ ...clue, weight: clue.weight * relevance(clue) }));
  return services
    .flatMap((service) => accuse(clues.filter(({ suspect }) => suspect === service)))
    .sort((a, b) => b.score - a.score);
}

/** A cause lies below the service that alerted, shows the same symptom, and shows enough of it. */
function relevanceTo(alerted: Service, metric: string): (clue: Clue) => number {
  const kind = alerted.shifts.find((shift) => shift.metric === metric)?.kind;
  const symptom = SYMPTOMS.find((one) => one === kind);
  const dependencies = dependenciesOf(alerted);
  const inGraph = alerted.callees.length + alerted.callers.length > 0;
  return ({ suspect, shift }) => {
    const place = inGraph && !dependencies.has(suspect) ? UNRELATED : 1;
    if (!symptom) return place;
    const sameSymptom = shift.kind === symptom || shift.kind === "resource" || shift.kind === "waiting";
    const comparable = shift.kind !== "waiting" && strongest(suspect, symptom) && strengthOf(alerted, symptom) > 0;
    const size = comparable ? Math.max(UNRELATED, explainedShare(alerted, suspect, symptom)) : 1;
    return place * size * (sameSymptom ? 1 : UNRELATED);
  };
}

/** Quotes the best clue on the suspect itself and the best from elsewhere, unless one is far weaker. */
function accuse(clues: Clue[]): Cause[] {
  const best = maxBy(clues, ({ weight }) => weight);
  if (!best) return [];
  const own = clues.filter(({ suspect, witness }) => suspect === witness).sort((a, b) => b.weight - a.weight);
  const heard = maxBy(clues, (clue) => (own.includes(clue) ? Number.NEGATIVE_INFINITY : clue.weight));
  const quoted = [...own.slice(0, 2), ...(heard ? [heard] : [])].filter(({ weight }) => weight >= best.weight / 4);
  const score = rounded(sum(clues.map(({ weight }) => weight)));
  return [{ service: best.suspect.name, score, why: `${quoted.map(describeClue).join("; ")}.` }];
}

function describeClue({ suspect, witness, shift, remark }: Clue): string {
  const place = witness === suspect ? "" : `at ${witness.name}, `;
  return `${place}${describeShift(shift)}${remark ? `, ${remark}` : ""}`;
}
