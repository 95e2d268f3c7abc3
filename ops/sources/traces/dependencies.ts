import type { Clock } from "../../../core/clock.ts";
import { defineTool, type Tool } from "../../../core/tool.ts";
import { pauseTime } from "../../analysis/gc/verdict.ts";
import { median } from "../../analysis/stats.ts";
import { counted, grouped, LEAD_MS, nothingSeen, periodSince, scopeArguments, seen, survey } from "../logs/survey.ts";
import { callGraph, callsIn, durationMs } from "./blame.ts";
import { distinct, type TraceStore } from "./store.ts";

const PAIRS_SHOWN = 40;

/** Read from traces, since the stores' own graphs need a batch job or a metrics generator that many do not run. */
export function traceDependenciesTool(stores: TraceStore[], clock: Clock): Tool {
  return defineTool({
    name: "trace_dependencies",
    description: "List which services call which, as seen in recent traces.",
    effect: "read",
    parameters: scopeArguments,
    async run({ service, since }, context) {
      const { fromMs, toMs } = periodSince(since, clock);
      const period = { fromMs: fromMs - LEAD_MS, toMs };
      const asked = await survey(stores, context, (store, within) => store.find({ service, ...period }, within));
      const traces = distinct(asked.answers.flatMap((page) => page.traces));
      if (traces.length === 0) return nothingSeen(asked, "traces", period);
      const pairs = [...grouped(traces.flatMap(callsIn), ({ caller, callee }) => `${caller} → ${callee}`)];
      const lines = pairs
        .sort(([, a], [, b]) => b.length - a.length)
        .slice(0, PAIRS_SHOWN)
        .map(([pair, calls]) => {
          const failed = calls.filter(({ span }) => span.error).length;
          const usual = pauseTime(median(calls.map(({ span }) => durationMs(span))));
          return `${pair}: ${counted(calls.length, "call")}, ${failed} failed, median ${usual}`;
        });
      const verdict = `${counted(pairs.length, "pair")} of caller and callee in ${counted(traces.length, "trace")}.`;
      return seen(asked, [verdict, ...lines], {
        period,
        reading: { calls: callGraph(traces) },
        caveats: [
          asked.answers.some(({ cut }) => cut) && "This is a sample of the traces, so a rare call may be missing.",
          pairs.length > PAIRS_SHOWN && `Only the busiest ${PAIRS_SHOWN} pairs are listed.`,
        ],
      });
    },
  });
}
