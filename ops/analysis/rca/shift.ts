import { pointsOf, type Series, valuesOf } from "../series.ts";
import { median, quantile, rounded } from "../stats.ts";
import { type Kind, kindOf } from "./kinds.ts";

/** How one metric moved between the normal period and the incident. */
export interface Shift {
  metric: string;
  kind: Exclude<Kind, "success">;
  normal: number;
  incident: number;
  /** The move in the direction that hurts: more of most things, but less success or traffic. */
  harm: number;
  /** 0 for no harm, about 1 for a doubtful move, 3 and more for an unmistakable one. */
  strength: number;
}

export const LEAST_NORMAL_POINTS = 3;
/** A perfectly flat history does not make every wobble an incident: noise is at least this share of the level. */
const NOISE_FLOOR = 0.02;
/** The same for failures, whose level is usually zero: a share of all requests. */
const FAILURE_FLOOR = 0.001;
/** Nine in ten normally distributed values lie within this many standard deviations. */
const SIGMAS_AT_P90 = 1.645;

/** Compares medians, so that a lone spike on either side counts for nothing. Undefined when a side has no data. */
export function measureShift(metric: string, series: Series, incidentAt: number): Shift | undefined {
  const kind = kindOf(metric);
  const points = pointsOf(series);
  const before = valuesOf(points.filter(({ time }) => time < incidentAt));
  const during = valuesOf(points.filter(({ time }) => time >= incidentAt));
  // An error counter often does not exist until the first error.
  const history = kind === "errors" && before.length === 0 ? Array<number>(LEAST_NORMAL_POINTS).fill(0) : before;
  if (history.length < LEAST_NORMAL_POINTS || during.length === 0) return undefined;

  const [normal, incident] = [median(history), median(during)];
  const harm = Math.max(0, harmOf(kind, incident - normal));
  const strays = history.map((value) => Math.abs(value - normal));
  const whole = Math.max(normal, incident) > 1 ? 100 : 1;
  const level = kind === "success" ? Math.abs(whole - incident) : Math.max(Math.abs(normal), Math.abs(incident));
  const floor = kind === "success" ? FAILURE_FLOOR * whole : NOISE_FLOOR * level;
  const sigmas = harm / Math.max(quantile(strays, 0.9) / SIGMAS_AT_P90, floor);
  // A move has to be both unusual and large: memory that creeps up by 3% is the first but not the second.
  const strength = harm > 0 ? Math.log1p(sigmas) * Math.min(1, harm / level) : 0;
  return { metric, kind: kind === "success" ? "errors" : kind, normal, incident, harm, strength };
}

function harmOf(kind: Kind, rise: number): number {
  if (kind === "other") return Math.abs(rise);
  return kind === "success" || kind === "requests" || kind === "activity" ? -rise : rise;
}

export const describeShift = ({ metric, normal, incident }: Shift): string =>
  `${metric} ${incident < normal ? "fell" : "rose"} from ${rounded(normal)} to ${rounded(incident)}`;
