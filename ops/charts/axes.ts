import type { Chart } from "../../core/tools/signs.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { instantOf, wallMs } from "../analysis/local-time.ts";

const MOST_TIME_TICKS = 5;
const TICK_GAPS_MS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND_MS, count * MINUTE_MS]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR_MS),
  ...[1, 2, 3, 7, 14, 30].map((count) => count * DAY_MS),
].sort((a, b) => a - b);

/** Round times on the zone's clocks, each with its label. echarts knows only UTC and the machine's zone. */
export function timeTicks(fromMs: number, toMs: number, timeZone: string): Map<number, string> {
  const leastGapMs = (toMs - fromMs) / MOST_TIME_TICKS;
  const gapMs = TICK_GAPS_MS.find((gap) => gap >= leastGapMs) ?? Math.ceil(leastGapMs / DAY_MS) * DAY_MS;
  const ticks = new Map<number, string>();
  const firstMs = Math.ceil(wallMs(fromMs, timeZone) / gapMs) * gapMs;
  for (let readingMs = firstMs; readingMs <= wallMs(toMs, timeZone); readingMs += gapMs) {
    const reading = new Date(readingMs).toISOString();
    const label = readingMs % DAY_MS === 0 ? reading.slice(5, 10) : reading.slice(11, gapMs < MINUTE_MS ? 19 : 16);
    ticks.set(instantOf(readingMs, timeZone).getTime(), label);
  }
  return ticks;
}

type Scale = [size: number, suffix: string];

const thousands = (suffix: string): Scale[] => ["", "k", "M", "G"].map((prefix, at) => [1000 ** at, prefix + suffix]);

const SCALES: Record<Chart["unit"], Scale[]> = {
  ratio: [[0.01, "%"]],
  bytes: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((name, at) => [1024 ** at, ` ${name}`]),
  seconds: [
    [1e-6, " µs"],
    [0.001, " ms"],
    [1, " s"],
    [60, " min"],
    [3600, " h"],
    [86_400, " d"],
  ],
  per_second: thousands("/s"),
  cores: [[1, " CPU"]],
  number: thousands(""),
};

/** The multiple of the unit that suits values up to `largest`. Drawn in it, the axis has round steps: 256 MiB, 2 h. */
export function valueScale(unit: Chart["unit"], largest: number): { size: number; show(scaled: number): string } {
  const scales = SCALES[unit];
  const [size, suffix] = scales.findLast(([size]) => 2 * size <= (largest || 2)) ?? scales[0] ?? [1, ""];
  return { size, show: (scaled) => `${Number(scaled.toPrecision(6))}${suffix}` };
}
