import type { Redactor } from "../../../core/redact.ts";
import { clip } from "../../../core/text.ts";
import { HOW_TO_NARROW } from "./client.ts";
import type { Point, Series, SuccessReply } from "./reply.ts";

const MAX_SERIES_SHOWN = 30;
const MAX_SUMMARY_LENGTH = 12_000;
const MAX_LABEL_LENGTH = 200;

export interface Summary {
  text: string;
  leftOut?: string;
}

/** The times a range query asked for, which show where a series starts late, ends early or has gaps. */
export interface Steps {
  fromMs: number;
  toMs: number;
  stepMs: number;
}

/** Undefined when nothing matched. */
export function summarise(data: SuccessReply["data"], redact: Redactor["redact"], steps?: Steps): Summary | undefined {
  if (data.resultType === "string") return { text: JSON.stringify(clip(redact(data.result[1]), MAX_SUMMARY_LENGTH)) };
  if (data.resultType === "scalar") return { text: showPoint(data.result) };
  if (data.result.length === 0) return undefined;

  const isRange = data.resultType === "matrix";
  const ranked = data.result
    .map((series) => ({ series, peak: extremes(series.points)?.max.value ?? Number.NaN }))
    .sort((a, b) => Number(Number.isNaN(a.peak)) - Number(Number.isNaN(b.peak)) || b.peak - a.peak);

  const lines: string[] = [];
  let length = 0;
  for (const { series } of ranked.slice(0, MAX_SERIES_SHOWN)) {
    const values = isRange ? showCourse(series.points, steps) : series.points.map(showPoint).join();
    const line = `${showLabels(series, redact)}: ${values}`;
    length += line.length;
    if (length > MAX_SUMMARY_LENGTH) break;
    lines.push(line);
  }

  const order = ranked.length > 1 ? `, highest ${isRange ? "peak " : ""}first` : "";
  const text = [`${ranked.length} series${order}:`, ...lines].join("\n");
  const rest = ranked.slice(lines.length).flatMap(({ series }) => series.points);
  if (rest.length === 0) return { text };
  const count = `${ranked.length - lines.length} of ${ranked.length} series are not shown`;
  return { text, leftOut: `${count} (${showSpread(rest)}). ${HOW_TO_NARROW}` };
}

export const showTime = (timeMs: number): string => new Date(timeMs).toISOString().replace(".000Z", "Z");

export function showLabels(
  { labels: { __name__: name = "", ...labels } }: Pick<Series, "labels">,
  redact: Redactor["redact"],
): string {
  const pairs = Object.entries(labels).map(
    ([key, value]) => `${key}=${JSON.stringify(clip(redact(value), MAX_LABEL_LENGTH))}`,
  );
  return name && pairs.length === 0 ? name : clip(`${name}{${pairs.join(", ")}}`, MAX_SUMMARY_LENGTH / 4);
}

function showCourse(points: Point[], steps?: Steps): string {
  const [first, last, range] = [points[0], points.at(-1), extremes(points)];
  if (!first || !last || !range) return `NaN at all ${points.length} points`;
  const at = (point: Point) => `${showPoint(point)} at ${showTime(point.timeMs)}`;
  const startsLate = !steps || first.timeMs > steps.fromMs;
  const endsEarly = !steps || last.timeMs < steps.toMs;
  const missing = steps ? Math.round((last.timeMs - first.timeMs) / steps.stepMs) + 1 - points.length : 0;
  return [
    `first ${startsLate ? at(first) : showPoint(first)}`,
    `min ${showPoint(range.min)}`,
    `max ${at(range.max)}`,
    `last ${endsEarly ? at(last) : showPoint(last)}`,
    ...(missing > 0 ? [`no data at ${missing} steps between`] : []),
    ...notNumbers(points),
  ].join(", ");
}

function showSpread(points: Point[]): string {
  const range = extremes(points);
  const spread = range ? [`values from ${showNumber(range.min.value)} to ${showNumber(range.max.value)}`] : [];
  return [...spread, ...notNumbers(points)].join(", ");
}

function notNumbers(points: Point[]): string[] {
  const count = points.filter((point) => Number.isNaN(point.value)).length;
  return count > 0 ? [`${count} of ${points.length} points NaN`] : [];
}

/** NaN is neither high nor low. Undefined when there is nothing else. */
function extremes(points: Point[]): { min: Point; max: Point } | undefined {
  const numbers = points.filter((point) => !Number.isNaN(point.value));
  if (numbers.length === 0) return undefined;
  return {
    min: numbers.reduce((least, point) => (point.value < least.value ? point : least)),
    max: numbers.reduce((most, point) => (point.value > most.value ? point : most)),
  };
}

const showPoint = ({ value, sum }: Point): string =>
  sum === undefined ? showNumber(value) : `histogram(count ${showNumber(value)}, sum ${showNumber(sum)})`;

/** Counters and timestamps keep every whole digit, and eight digits keep 0.9999995 apart from 1. */
function showNumber(value: number): string {
  if (Math.abs(value) === Infinity) return value > 0 ? "+Inf" : "-Inf";
  return String(Math.abs(value) >= 1e7 ? Math.round(value) : Number(value.toPrecision(8)));
}
