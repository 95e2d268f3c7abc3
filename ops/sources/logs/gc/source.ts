import { basename } from "node:path";
import { z } from "zod";
import { text } from "../../../../core/config/fields.ts";
import type { Sign } from "../../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../../core/tools/tool.ts";
import type { Clock } from "../../../../core/util/clock.ts";
import { grouped } from "../../../../core/util/collections.ts";
import { counted } from "../../../analysis/amounts.ts";
import { analyzeGc, type GcReport, UNREAD_REMEDY } from "../../../analysis/gc/analyze.ts";
import { megabytes, pauseTime, percent } from "../../../analysis/gc/verdict.ts";
import { sourceFields } from "../../../clients/settings.ts";
import { LEAD_MS } from "../../../diagnosis/signals/lead.ts";
import { defineSource } from "../../source.ts";
import { nothingSeen, type Period, periodSince, scopeArguments, seen, survey } from "../../toolkit/survey.ts";
import { findFiles, type LogFile, pathsField, probeFiles } from "../files/find.ts";
import { sliceOf } from "../files/slice.ts";
import { storesOf } from "../store.ts";

const schema = z.strictObject({
  type: z.literal("gc_logs"),
  paths: pathsField,
  service: text.optional().describe("Whose JVM writes them. Default: the source's id"),
  ...sourceFields,
});

export const gcLogSource = defineSource({
  types: ["gc_logs"],
  schema,
  probe: probeFiles,
  tools({ sources, runOn, suffix }, clock) {
    const logs = sources.map(({ id, paths, service = id }) => ({ id, paths, service }));
    const tool = gcLogTool(logs, clock);
    return [{ ...tool, name: tool.name + suffix, runOn }];
  },
});

const MOST_JVMS = 16;
const MOST_ROTATIONS = 3;
const MOST_BYTES_A_FILE = 4 * 2 ** 20;
const MOST_SIGNS = 20;

interface GcLogs {
  id: string;
  service: string;
  paths: string[];
}

interface Jvm {
  service: string;
  instance: string;
  report: GcReport;
}

const VERDICTS_ZH = {
  leak: "疑似内存泄漏",
  heap_too_small: "堆内存不足",
  explicit_gc: "显式触发 Full GC",
  metaspace: "元空间不足",
  long_pauses: "GC 停顿过长",
};

function gcLogTool(sources: GcLogs[], clock: Clock): Tool {
  return defineTool({
    name: "gc_log_analysis",
    description: "Read JVM GC logs for Full GCs, long pauses, a leak or a heap that is too small.",
    effect: "read",
    parameters: scopeArguments,
    async run({ service, since }, context) {
      const { fromMs, toMs } = periodSince(since, clock);
      const period = { fromMs: fromMs - LEAD_MS, toMs };
      const asked = await survey(storesOf(sources, service), context, (logs, { signal }) =>
        readJvms(logs, period, signal),
      );
      const jvms = asked.answers.flatMap((answer) => answer.jvms);
      if (jvms.length === 0) return nothingSeen(asked, "garbage collections", period);
      const signs = jvms.flatMap(signOf).sort((a, b) => b.strength - a.strength);
      const verdict = `${signs.length} of ${counted(jvms.length, "JVM")} in trouble with garbage collection.`;
      const whole = asked.answers.filter(({ gaps }) => gaps.length === 0).flatMap((answer) => answer.jvms);
      const services = [...new Set(whole.map((jvm) => jvm.service))];
      return seen(asked, [verdict, ...jvms.map(describe)], {
        period,
        reading: { examined: { kinds: ["gc"], services }, signs: signs.slice(0, MOST_SIGNS) },
        caveats: [
          jvms.some(({ report }) => report.rangeIgnored) &&
            "A log without dates was read regardless of the period. Add the time decorator to -Xlog.",
        ],
      });
    },
  });
}

/** A file and its rotated copies are one JVM's. */
async function readJvms(logs: GcLogs, period: Period, signal: AbortSignal) {
  const { files, gaps } = await findFiles(logs, period.fromMs);
  const written = files.filter((file) => file.modifiedMs >= period.fromMs);
  const families = [...grouped(written, (file) => file.original)];
  if (families.length > MOST_JVMS) gaps.push(`Only ${MOST_JVMS} of ${families.length} GC logs were read.`);
  const jvms: Jvm[] = [];
  for (const [path, rotations] of families.slice(0, MOST_JVMS)) {
    signal.throwIfAborted();
    const { lines, cut } = await recentLines(rotations, period);
    if (cut) gaps.push(`Only the last part of ${path} was read.`);
    const report = await analyzeGc(lines, { from: new Date(period.fromMs), to: new Date(period.toMs) });
    if (report.verdict.kind !== "no_data") jvms.push({ service: logs.service, instance: basename(path), report });
    else if (report.unread) gaps.push(`${path} ${UNREAD_REMEDY}`);
    else if (report.collector === "unknown" && lines.some(Boolean)) gaps.push(`${path} does not look like a GC log.`);
  }
  return { jvms, gaps, query: logs.paths.join(" ") };
}

async function recentLines(newestFirst: LogFile[], period: Period) {
  const lines: string[] = [];
  let cut = newestFirst.length > MOST_ROTATIONS;
  for (const file of newestFirst.slice(0, MOST_ROTATIONS).reverse()) {
    const slice = await sliceOf(file, period, MOST_BYTES_A_FILE);
    cut ||= slice.cut;
    for await (const line of slice.lines) lines.push(line);
  }
  return { lines, cut };
}

function figures({ full, pauses, gcTimeShare }: GcReport) {
  const worst = pauseTime(pauses.worstMs);
  const share = gcTimeShare === undefined ? undefined : percent(gcTimeShare);
  return {
    en: `${counted(full, "Full GC")}, worst pause ${worst}${share ? `, paused ${share} of the time` : ""}`,
    zh: `Full GC ${full} 次，最长停顿 ${worst}${share ? `，停顿时间占 ${share}` : ""}`,
  };
}

function signOf({ service, instance, report }: Jvm): Sign[] {
  const { kind } = report.verdict;
  if (kind === "healthy" || kind === "no_data") return [];
  const { en, zh } = figures(report);
  const least = kind === "leak" || kind === "heap_too_small" || report.pauses.worstMs > 1000 ? 0.6 : 0.3;
  return [
    {
      kind: "gc",
      service,
      instance,
      // A JVM that is paused for a third of the time is failing.
      strength: Math.min(1, least + 2 * (report.gcTimeShare ?? 0)),
      since: report.fullGcs[0]?.time,
      says: { en: `${en} (${kind.replaceAll("_", " ")})`, zh: `${zh}（${VERDICTS_ZH[kind]}）` },
    },
  ];
}

function describe({ service, instance, report }: Jvm): string {
  const heap = report.heapTrend ? `, ${megabytes(report.heapTrend.lastBytes)} left after the last collection` : "";
  return `[${service}] ${instance}: ${report.verdict.text} ${figures(report).en}${heap}.`;
}
