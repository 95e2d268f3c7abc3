import { SECOND_MS } from "../../../core/util/clock.ts";
import { distinctBy } from "../../../core/util/collections.ts";
import type { SeriesByService } from "../../analysis/series.ts";
import { rounded } from "../../analysis/stats.ts";
import { rank } from "../ranking/rank.ts";
import { sceneOf } from "../ranking/scene.ts";
import type { Confidence } from "../ranking/standing.ts";
import type { Edge } from "../topology/graph.ts";
import { measureAll } from "./columns.ts";
import { kindOf } from "./kinds.ts";
import { readingOf } from "./reading.ts";

export interface Incident {
  series: SeriesByService;
  /** Unix seconds. Earlier points are the normal period; `estimateIncidentAt` finds it when nobody knows. */
  incidentAt: number;
  /** The metric that alerted. */
  target?: { service: string; metric: string };
  edges?: readonly Readonly<Edge>[];
}

export interface Cause {
  service: string;
  /** Noise alone stays below about 1; a clear fault scores 3 or more. */
  score: number;
  why: string;
}

const SCALE = 6;
const ALERTS_ON = { latency: ["latency"], errors: ["errors"], success: ["errors"] } as const;

/** Ranks exported metrics as an incident's are. Likeliest first; a service that nothing points at is left out. */
export function rankCauses({ series, incidentAt, target, edges = [] }: Incident): {
  ranking: Cause[];
  confidence?: Confidence;
} {
  const alerted = target && Object.hasOwn(series, target.service) ? target : undefined;
  const about = Object.entries(ALERTS_ON).flatMap(([kind, harms]) =>
    alerted && kindOf(alerted.metric) === kind ? harms : [],
  );
  const calls: Edge[] = edges.map(([caller, callee]) => [caller, callee]);
  const reading = readingOf(measureAll(series, incidentAt), calls);
  const since = new Date(incidentAt * SECOND_MS).toISOString();
  const dated = { ...reading, signs: reading.signs?.map((sign) => ({ ...sign, since })) };
  const { verdict, confidence, causes, longShots } = rank(
    sceneOf({ service: alerted?.service, about, since }, [dated]),
  );
  const ranking = distinctBy([...causes, ...longShots], ({ service }) => service)
    .filter(({ service }) => Object.hasOwn(series, service))
    .map(({ service, score, says }) => ({ service, score: rounded(SCALE * score), why: `${says.en}.` }));
  return { ranking, confidence: verdict && confidence };
}
