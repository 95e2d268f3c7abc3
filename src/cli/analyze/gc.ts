import { analyzeGc, type GcReport, UNREAD_REMEDY } from "../../../ops/analysis/gc/analyze.ts";
import { type FullGc, megabytes, pauseTime, percent } from "../../../ops/analysis/gc/verdict.ts";
import { nameOfInput, readLines } from "../../../ops/analysis/input.ts";
import type { Flags } from "../flags.ts";

const SHOWN = 10;

export async function run(flags: Flags, [file = "-"]: string[]): Promise<void> {
  const report = await analyzeGc(readLines(file));
  if (report.unread) throw new Error(`${nameOfInput(file)} ${UNREAD_REMEDY}`);
  if (report.verdict.kind === "no_data" && report.collector === "unknown")
    throw new Error(
      `${nameOfInput(file)} holds no JVM garbage collections. Give the file written by -Xlog:gc*:file=FILE, or by -Xloggc:FILE on JDK 8.`,
    );
  console.log(flags.json ? JSON.stringify(report) : describe(report));
}

function describe(gc: GcReport): string {
  const { pauses, heapTrend: trend } = gc;
  const causes = Object.entries(gc.fullCauses).map(([cause, count]) => `${cause} ${count}`);
  const facts = {
    Collector: gc.collector,
    Collections: `${gc.young} young, ${gc.full} full${gc.stalls ? `, ${gc.stalls} stalled` : ""}`,
    Pauses: `${pauseTime(pauses.totalMs)} in all, worst ${pauseTime(pauses.worstMs)}, p99 ${pauseTime(pauses.p99Ms)}`,
    "Time in GC": gc.gcTimeShare !== undefined && `${percent(gc.gcTimeShare)} of ${gc.spanSeconds} s`,
    Capacity: gc.capacityBytes && megabytes(gc.capacityBytes),
    "Left in use": trend && `${megabytes(trend.firstBytes)} to ${megabytes(trend.lastBytes)}, ${trend.direction}`,
    "Full causes": causes.join(", "),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? `${name.padEnd(13)}${value}` : []));
  const latest = gc.full > 0 ? ["", "Latest Full GCs", ...gc.fullGcs.slice(-SHOWN).map(fullGcRow)] : [];
  return [gc.verdict.text, "", ...rows, ...latest].join("\n");
}

function fullGcRow({ time, uptimeSeconds, pauseMs, heapAfterBytes, cause }: FullGc): string {
  const when = time ?? (uptimeSeconds === undefined ? "" : `${uptimeSeconds.toFixed(3)} s`.padStart(13));
  const left = heapAfterBytes === undefined ? "" : `${megabytes(heapAfterBytes)} left`;
  return `  ${when} ${pauseTime(pauseMs).padStart(9)} ${left.padStart(14)}  ${cause}`;
}
