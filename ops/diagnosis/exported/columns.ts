import { chunked } from "../../../core/util/collections.ts";
import { pointsOf, type Series, type SeriesByService, stepSeconds, valuesOf } from "../../analysis/series.ts";
import { maxBy, mean, quantile, rounded } from "../../analysis/stats.ts";
import { show } from "../signals/figures.ts";
import { findFall, findShift, LEAST_NORMAL_POINTS, type Shift } from "../signals/shift.ts";
import { type Kind, kindOf } from "./kinds.ts";

/** How one exported metric moved, in the direction that hurts: more of most things, but less success or traffic. */
export interface Column extends Shift {
  service: string;
  metric: string;
  kind: Kind;
  /** The change, as a share of the higher of the two levels. */
  size: number;
  /** For failures and successes: 100 if they are in percent, and else 1. */
  whole: number;
  unit: Series["unit"];
}

/** A longer export is averaged down to these, before and during the incident. */
const [MOST_NORMAL_POINTS, MOST_INCIDENT_POINTS] = [600, 60];
/** Failures rest at zero, so their noise is taken to be this share of all requests. */
const FAILURE_NOISE = 0.001;
/** Somebody has said that there was an incident, so a large move is a lead even in a series that often jumps. */
const BY_SIZE_ALONE = 0.4;

/** A latency that is usually below 1 is in seconds, unless its name says otherwise. */
const FINER_THAN_SECONDS = /(?<![a-z])[mnuµ]s(?:ec)?(?![a-z])|[MNU]s\b|[Mm]illi|[Mm]icro|[Nn]ano/;

/** Undefined when either side of `incidentAt` has too little data. */
export function measureColumn(service: string, metric: string, given: Series, incidentAt: number): Column | undefined {
  const kind = kindOf(metric);
  const isOfOutcome = kind === "errors" || kind === "success";
  // An error counter often does not exist until the first error.
  const values = given.values.map((value, at) =>
    kind === "errors" && (given.times[at] ?? 0) < incidentAt ? value || 0 : value,
  );
  const points = pointsOf({ ...given, values });
  const [normal, incident] = [
    points.filter(({ time }) => time < incidentAt),
    points.filter(({ time }) => time >= incidentAt),
  ];
  if (normal.length < LEAST_NORMAL_POINTS || incident.length === 0) return undefined;

  const size = Math.ceil(incident.length / MOST_INCIDENT_POINTS);
  const kept = [
    ...averaged(normal, Math.min(size, Math.ceil(normal.length / 10))).slice(-MOST_NORMAL_POINTS),
    ...averaged(incident, size),
  ];
  const whole = isOfOutcome && quantile(valuesOf(points), 1) > 1 ? 100 : 1;
  const series = {
    times: kept.map(({ time }) => time),
    values: kept.map(({ value }) => (kind === "success" ? whole - value : value)),
    leastNoise: isOfOutcome ? FAILURE_NOISE * whole : undefined,
    ...((kind === "latency" || kind === "waiting") && { of: "durations" as const }),
  };
  const watch = {
    earliest: incidentAt,
    since: incidentAt,
    smearSeconds: size * stepSeconds(points),
    isOnsetKnown: true,
  };
  const finders = { requests: [findFall], activity: [findFall], other: [findShift, findFall] }[kind as string] ?? [
    findShift,
  ];
  const shifts = finders.flatMap((find) => find(series, watch) ?? []);
  const shift = maxBy(shifts, ({ certainty }) => certainty);
  if (!shift || Number.isNaN(shift.before)) return undefined;
  const { level, before } = shift;
  const change = Math.abs(level - before) / Math.max(Math.abs(level), Math.abs(before)) || 0;
  const isWorse = kind === "other" || level < before === (kind === "requests" || kind === "activity");
  const certainty = Math.max(shift.certainty, isWorse ? BY_SIZE_ALONE * change : 0);
  return { ...shift, service, metric, kind, whole, certainty, size: change, unit: given.unit };
}

function averaged(points: { time: number; value: number }[], size: number) {
  return chunked(points, size).map((block) => ({
    time: block[0]?.time ?? 0,
    value: mean(block.map(({ value }) => value)),
  }));
}

export const measureAll = (series: SeriesByService, incidentAt: number): Column[] =>
  Object.entries(series).flatMap(([service, metrics]) =>
    Object.entries(metrics).flatMap(([metric, one]) => measureColumn(service, metric, one, incidentAt) ?? []),
  );

/** In the export's own names. */
export function describeColumn({ metric, kind, whole, unit: stated = unitInName(metric), ...shift }: Column): string {
  const isGuessed = !stated && kind === "latency" && shift.before < 1 && !FINER_THAN_SECONDS.test(metric);
  const unit: Series["unit"] = isGuessed ? { dimension: "seconds" } : stated;
  const [before, level] = [shift.before, shift.level].map((value) => (kind === "success" ? whole - value : value)) as [
    number,
    number,
  ];
  const shown = (value: number) => {
    if (!unit) return rounded(value);
    return (unit.dimension === "percent" ? `${rounded(value)}%` : show[unit.dimension](value)) + (unit.per ?? "");
  };
  const change = `${metric} ${level < before ? "fell" : "rose"} from ${shown(before)} to ${shown(level)}`;
  return isGuessed ? `${change} (read as seconds)` : change;
}

/** Prometheus ends a metric's name with its unit. */
function unitInName(metric: string): Series["unit"] {
  const dimension = (["seconds", "bytes", "percent"] as const).find((name) =>
    metric.replace(/\{.*/, "").endsWith(`_${name}`),
  );
  return dimension && { dimension };
}
