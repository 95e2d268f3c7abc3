import type { Chart } from "../../../core/tools/signs.ts";
import { formatDuration, SECOND_MS } from "../../../core/util/clock.ts";
import { showBytes } from "../../analysis/amounts.ts";

const short = (value: number): number => (Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

const decimalsOf = (ratio: number) => (ratio < 0.001 ? 2 : ratio < 0.1 || ratio > 0.99 ? 1 : 0);

export const show: Record<Chart["unit"], (value: number) => string> = {
  ratio: (value) => `${Number((value * 100).toFixed(decimalsOf(value)))}%`,
  bytes: showBytes,
  seconds: (value) => {
    if (value >= 60) return formatDuration(value * SECOND_MS);
    return value >= 1 ? `${short(value)}s` : `${short(value * SECOND_MS)}ms`;
  },
  per_second: (value) => `${short(value)}/s`,
  cores: (value) => `${Number(value.toFixed(2))} cores`,
  number: (value) => String(short(value)),
};
