import type { Chart, Phrase } from "../../../../../core/tools/signs.ts";
import type { Series } from "../../../../analysis/series.ts";
import { mean, rounded } from "../../../../analysis/stats.ts";

const MAX_LINES = 5;
const MAX_POINTS = 120;

/** Keeps the first lines, and averages neighbouring points until they fit. */
export function chartOf(
  title: Phrase,
  unit: Chart["unit"],
  lines: (Series & { label: string })[],
  threshold?: number,
): Chart {
  return { title, unit, lines: lines.slice(0, MAX_LINES).map(thinned), threshold };
}

function thinned({ label, times, values }: Series & { label: string }): Chart["lines"][number] {
  const size = Math.ceil(times.length / MAX_POINTS);
  const line: Chart["lines"][number] = { label, times: [], values: [] };
  for (let end = times.length; end > 0; end -= size) {
    const known = values.slice(Math.max(0, end - size), end).filter(Number.isFinite);
    line.times.unshift(times[end - 1] ?? 0);
    line.values.unshift(known.length > 0 ? rounded(mean(known)) : null);
  }
  return line;
}
