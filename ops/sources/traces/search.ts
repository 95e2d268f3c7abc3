import { z } from "zod";
import { type Clock, HOUR_MS, parseDuration, SECOND_MS } from "../../../core/clock.ts";
import type { Redactor } from "../../../core/redact.ts";
import type { Sign } from "../../../core/signs.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { defineTool, type Tool } from "../../../core/tool.ts";
import { pauseTime } from "../../analysis/gc/verdict.ts";
import { maxBy, median } from "../../analysis/stats.ts";
import { counted, grouped, LEAD_MS, nothingSeen, periodSince, scopeArguments, seen, survey } from "../logs/survey.ts";
import { bottleneckOf, callGraph, durationMs, errorOriginOf, ownerOf } from "./blame.ts";
import { distinct, type Span, type Trace, type TraceStore } from "./store.ts";

/** Slow, for an operation with no history. */
const SLOW_MS = SECOND_MS;
const TIMES_USUAL = 3;
const NOTICEABLE_MS = 100;
const LEAST_EARLIER_TRACES = 3;
const FINDINGS_SHOWN = 10;

const searchArguments = scopeArguments.extend({
  slower_than: z
    .string()
    .refine((text) => Boolean(parseDuration(text)), 'must be a duration above zero, such as "500ms" or "2s"')
    .optional()
    .describe("Default: three times the usual, or 1s"),
});

interface Samples {
  /** Taken with no filter, so that shares in them mean something. */
  earlier: Trace[];
  recent: Trace[];
  /** `recent`, and the slow and failed traces that were searched for. */
  all: Trace[];
}

interface Finding {
  line: string;
  sign?: Sign;
}

export function traceSearchTool(stores: TraceStore[], clock: Clock): Tool {
  return defineTool({
    name: "trace_search",
    description: "Find slow and failed traces, and say where the time went and where the errors began.",
    effect: "read",
    parameters: searchArguments,
    async run({ service, since, slower_than = "" }, { signal, redact }) {
      const { fromMs, toMs } = periodSince(since, clock);
      const period = { fromMs: fromMs - LEAD_MS, toMs };
      const slowMs = parseDuration(slower_than);
      const asked = await survey(stores, { signal, redact }, async (store, within) => {
        const pages = await Promise.all([
          store.find({ service, fromMs: period.fromMs - HOUR_MS, toMs: period.fromMs }, within),
          store.find({ service, ...period }, within),
          store.find({ service, ...period, failed: true }, within),
          store.find({ service, ...period, leastMs: slowMs ?? SLOW_MS }, within),
        ]);
        const [earlier, ...later] = pages;
        const query = later.map((page) => page.query).join("\n");
        return { earlier, later, query, gaps: pages.flatMap((page) => page.gaps) };
      });
      const samples = {
        earlier: asked.answers.flatMap(({ earlier }) => earlier.traces),
        recent: asked.answers.flatMap(({ later }) => later[0].traces),
        all: distinct(asked.answers.flatMap(({ later }) => later.flatMap((page) => page.traces))),
      };
      if (samples.all.length === 0) return nothingSeen(asked, "traces", period);

      const failed = failures(samples, redact);
      const slow = slowness(samples, redact, slowMs);
      const findings = [failed, slow].flatMap((kind) => kind.findings.slice(0, FINDINGS_SHOWN));
      const signs = findings.flatMap(({ sign }) => sign ?? []).sort((a, b) => b.strength - a.strength);
      const services = [...new Set(samples.all.flatMap(({ spans }) => spans.map((span) => span.service)))];
      const verdict = `${failed.count} failed and ${slow.count} slow among ${counted(samples.all.length, "trace")} read.`;
      return seen(asked, [verdict, ...findings.map(({ line }) => line)], {
        period,
        reading: {
          examined: asked.gaps.length === 0 ? { kinds: ["errors", "latency"], services } : undefined,
          signs,
          calls: callGraph(samples.all),
        },
        caveats: [
          asked.answers.some(({ later }) => later.some(({ cut }) => cut)) &&
            "The counts are from a sample that favours slow and failed traces, so they are not rates.",
        ],
      });
    },
  });
}

type Blamed = { trace: Trace; span: Span };

const byOwner = <Item extends Blamed>(items: Item[]) =>
  [...grouped(items, ({ span }) => ownerOf(span))].sort(([, a], [, b]) => b.length - a.length);

/** Of the traces that passed through a service, the share that it is to blame for. */
function shareOf(service: string, traces: Trace[], blamed: Blamed[]): number {
  const through = traces.filter(({ spans }) => spans.some((span) => ownerOf(span) === service));
  const ids = new Set(blamed.map(({ trace }) => trace.id));
  return through.filter(({ id }) => ids.has(id)).length / Math.max(1, through.length);
}

const strengthOf = (share: number) => 0.3 + 0.6 * share;

function failures({ earlier, recent, all }: Samples, redact: Redactor["redact"]) {
  const origins = (traces: Trace[]): Blamed[] =>
    traces.flatMap((trace) => {
      const span = errorOriginOf(trace);
      return span ? [{ trace, span }] : [];
    });
  const failed = origins(all);
  const failedBefore = new Map(byOwner(origins(earlier)));
  const findings = byOwner(failed).flatMap(([service, own]): Finding[] => {
    const latest = maxBy(own, ({ span }) => span.endMs);
    if (!latest) return [];
    const share = shareOf(service, recent, own);
    const shareBefore = shareOf(service, earlier, failedBefore.get(service) ?? []);
    const what = clip(oneLine(redact(`${latest.span.name}: ${latest.span.error}`)), 200);
    const en = `Errors began here in ${counted(own.length, "trace")} (${what})`;
    const line = `[${service}] ${en}, such as ${latest.trace.id}`;
    if (shareBefore > 0 && share < TIMES_USUAL * shareBefore && share - shareBefore < 0.3)
      return [{ line: `${line}. It failed about as often before.` }];
    const says = { en, zh: `${own.length} 条链路的错误始于此处（${what}）` };
    return [{ line, sign: { kind: "errors", service, strength: strengthOf(share), says } }];
  });
  return { count: failed.length, findings };
}

function slowness({ earlier, recent, all }: Samples, redact: Redactor["redact"], slowMs?: number) {
  const operationOf = ({ root }: Trace) => `${root.service} ${root.name}`;
  const history = grouped(distinct(earlier), operationOf);
  const slow = all.flatMap((trace) => {
    const past = history.get(operationOf(trace)) ?? [];
    const usualMs = past.length >= LEAST_EARLIER_TRACES ? median(past.map(({ root }) => durationMs(root))) : undefined;
    const limitMs =
      slowMs ?? (usualMs === undefined ? SLOW_MS : Math.max(TIMES_USUAL * usualMs, usualMs + NOTICEABLE_MS));
    return durationMs(trace.root) >= limitMs ? [{ trace, usualMs, ...bottleneckOf(trace) }] : [];
  });
  const findings = byOwner(slow).flatMap(([service, own]): Finding[] => {
    const worst = maxBy(own, ({ ms }) => ms);
    if (!worst) return [];
    const name = clip(oneLine(redact(worst.span.name)), 100);
    const [part, whole] = [worst.ms, durationMs(worst.trace.root)].map(pauseTime);
    const usual = worst.usualMs === undefined ? "" : `, usually ${pauseTime(worst.usualMs)}`;
    const says = {
      en: `The time went here in ${counted(own.length, "slow trace")} (${name} took ${part} of ${whole}${usual})`,
      zh: `${own.length} 条慢链路的耗时集中于此（${name} 占 ${whole} 中的 ${part}）`,
    };
    const sign: Sign = { kind: "latency", service, strength: strengthOf(shareOf(service, recent, own)), says };
    return [{ line: `[${service}] ${says.en}, such as ${worst.trace.id}`, sign }];
  });
  return { count: slow.length, findings };
}
