import { z } from "zod";
import type { Redactor } from "../../../core/redact/redact.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { counted } from "../../analysis/amounts.ts";
import { pauseTime } from "../../analysis/gc/verdict.ts";
import {
  bottleneckOf,
  callGraph,
  criticalPath,
  durationMs,
  errorOriginOf,
  ownerOf,
} from "../../diagnosis/signals/traces/blame.ts";
import { type Span, type Trace, unpack } from "../../diagnosis/signals/traces/trace.ts";
import { nothingSeen, seen, survey } from "../toolkit/survey.ts";
import type { TraceStore } from "./store.ts";

const SPANS_SHOWN = 30;
const DEEPEST_INDENT = 12;

export function traceGetTool(stores: TraceStore[]): Tool {
  return defineTool({
    name: "trace_get",
    description: "Show one trace as a short tree, with where its time went and where its error began.",
    effect: "read",
    parameters: z.strictObject({ trace_id: z.string().regex(/^[\da-f]{1,32}$/i, "must be up to 32 hex digits") }),
    async run({ trace_id }, { signal, redact }) {
      const id = trace_id.toLowerCase().padStart(32, "0");
      const asked = await survey(stores, { signal, redact }, (store, within) => store.get(id, within));
      const [trace] = unpack(asked.answers.flatMap(({ traces }) => traces));
      if (!trace) return nothingSeen(asked, `trace ${id}, which may not have been sampled or may have expired`);
      const tree = treeOf(trace, redact);
      const hidden = trace.spans.length - tree.length;
      return seen(asked, [verdictOf(trace, redact), ...tree], {
        period: { fromMs: trace.root.startMs, toMs: trace.root.endMs },
        reading: { calls: callGraph([trace]) },
        caveats: [
          hidden > 0 && `${counted(hidden, "lesser span")} left out.`,
          trace.roots.length > 1 && "Some spans' parents are missing, so the trace is incomplete.",
        ],
      });
    },
  });
}

const label = (span: Span, redact: Redactor["redact"]) =>
  `[${span.service}${ownerOf(span) === span.service ? "" : ` → ${span.peer}`}] ${clip(oneLine(redact(span.name)), 100)}`;

function verdictOf(trace: Trace, redact: Redactor["redact"]): string {
  const { span, ms } = bottleneckOf(trace);
  const origin = errorOriginOf(trace);
  const time = `${pauseTime(durationMs(trace.root))} in ${counted(trace.spans.length, "span")}`;
  return `${origin ? `The error began in ${label(origin, redact)}. ` : ""}${time}, of which ${pauseTime(ms)} in ${label(span, redact)}.`;
}

/** Keeps the origin of the error, the bottleneck and the longest spans, each with the way down to it. */
function treeOf(trace: Trace, redact: Redactor["redact"]): string[] {
  const parents = new Map(trace.spans.flatMap((span) => span.children.map((child) => [child, span] as const)));
  const longest = trace.spans.toSorted((a, b) => durationMs(b) - durationMs(a));
  const kept = new Set<Span>();
  for (const wanted of [errorOriginOf(trace), bottleneckOf(trace).span, ...longest]) {
    if (kept.size >= SPANS_SHOWN) break;
    for (let span = wanted; span && !kept.has(span); span = parents.get(span)) kept.add(span);
  }
  const selfMs = criticalPath(trace.root);
  const lines: string[] = [];
  const show = (span: Span, depth: number) => {
    if (!kept.has(span) || lines.length >= 2 * SPANS_SHOWN) return;
    const ownMs = span.children.length > 0 ? selfMs.get(span) : undefined;
    const time = `${pauseTime(durationMs(span))}${ownMs ? ` (own ${pauseTime(ownMs)})` : ""}`;
    const error = span.error ? ` FAILED: ${clip(oneLine(redact(span.error)), 160)}` : "";
    lines.push(`${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}${label(span, redact)} ${time}${error}`);
    for (const child of span.children) show(child, depth + 1);
  };
  for (const root of trace.roots) show(root, 0);
  return lines;
}
