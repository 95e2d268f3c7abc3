import type { Redactor } from "../../../../core/redact/redact.ts";
import { clip } from "../../../../core/util/text.ts";
import { sum } from "../../../analysis/stats.ts";
import { offThread } from "../../../analysis/threads.ts";
import { type Point, parseReply, type Series, type SuccessReply } from "./reply.ts";

export const HOW_TO_NARROW = "Add label filters, or aggregate with sum by (…), count(…) or topk(10, …).";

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

/** The highest series of a result. Only they cross to the main thread. */
function highestOf(data: SuccessReply["data"]) {
  if (data.resultType === "string" || data.resultType === "scalar") return data;
  const ranked = data.result
    .map((series) => ({ series, spread: spreadOf(series.points) }))
    .sort(
      (a, b) =>
        Number(!a.spread.ends[1]) - Number(!b.spread.ends[1]) ||
        (b.spread.ends[1]?.value ?? 0) - (a.spread.ends[1]?.value ?? 0),
    );
  const result = ranked.slice(0, MAX_SERIES_SHOWN).map(({ series }) => series);
  const hidden = together(ranked.slice(result.length).map(({ spread }) => spread));
  return { resultType: data.resultType, result, total: ranked.length, hidden };
}

export type Highest = ReturnType<typeof highestOf>;

/** @offThread */
export const highestIn = (body: string) => parseReply(body, highestOf);
export const readHighest = offThread(import.meta.url, highestIn);

/** Undefined when nothing matched. */
export function summarise(data: Highest, redact: Redactor["redact"], steps?: Steps): Summary | undefined {
  if (data.resultType === "string") return { text: JSON.stringify(clip(redact(data.result[1]), MAX_SUMMARY_LENGTH)) };
  if (data.resultType === "scalar") return { text: showPoint(data.result) };
  const { result, total, hidden } = data;
  if (total === 0) return undefined;

  const isRange = data.resultType === "matrix";
  const lines: string[] = [];
  let length = 0;
  for (const series of result) {
    const values = isRange ? showCourse(series.points, steps) : series.points.map(showPoint).join();
    const line = `${showLabels(series, redact)}: ${values}`;
    length += line.length;
    if (length > MAX_SUMMARY_LENGTH) break;
    lines.push(line);
  }

  const order = total > 1 ? `, highest ${isRange ? "peak " : ""}first` : "";
  const text = [`${total} series${order}:`, ...lines].join("\n");
  const rest = together([hidden, ...result.slice(lines.length).map(({ points }) => spreadOf(points))]);
  if (rest.points === 0) return { text };
  const count = `${total - lines.length} of ${total} series are not shown`;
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
    ...showNotNumbers(spreadOf(points)),
  ].join(", ");
}

/** What is told of series that are not shown. `ends` are the lowest and the highest point, if any is a number. */
interface Spread {
  ends: Point[];
  points: number;
  notNumbers: number;
}

function spreadOf(points: Point[]): Spread {
  const notNumbers = points.filter((point) => Number.isNaN(point.value)).length;
  return { ends: Object.values(extremes(points) ?? {}), points: points.length, notNumbers };
}

const together = (spreads: Spread[]): Spread => ({
  ends: spreadOf(spreads.flatMap(({ ends }) => ends)).ends,
  points: sum(spreads.map(({ points }) => points)),
  notNumbers: sum(spreads.map(({ notNumbers }) => notNumbers)),
});

function showSpread(spread: Spread): string {
  const ends = spread.ends.map(({ value }) => showNumber(value)).join(" to ");
  return [...(ends ? [`values from ${ends}`] : []), ...showNotNumbers(spread)].join(", ");
}

const showNotNumbers = ({ notNumbers, points }: Spread): string[] =>
  notNumbers > 0 ? [`${notNumbers} of ${points} points NaN`] : [];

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
