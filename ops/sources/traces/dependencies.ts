import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import type { Clock } from "../../../core/util/clock.ts";
import { counted } from "../../analysis/amounts.ts";
import { pauseTime } from "../../analysis/gc/verdict.ts";
import { LEAD_MS } from "../../diagnosis/signals/lead.ts";
import { listCalls } from "../../diagnosis/signals/traces/listings.ts";
import { nothingSeen, periodSince, scopeArguments, seen, survey } from "../toolkit/survey.ts";
import type { TraceStore } from "./store.ts";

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
      const { count, pairs } = await listCalls(asked.answers.flatMap((page) => page.traces));
      if (count === 0) return nothingSeen(asked, "traces", period);
      const lines = pairs
        .slice(0, PAIRS_SHOWN)
        .map(
          ({ caller, callee, calls, failed, medianMs }) =>
            `${caller} → ${callee}: ${counted(calls, "call")}, ${failed} failed, median ${pauseTime(medianMs)}`,
        );
      const verdict = `${counted(pairs.length, "pair")} of caller and callee in ${counted(count, "trace")}.`;
      return seen(asked, [verdict, ...lines], {
        period,
        reading: { calls: pairs.map(({ caller, callee }) => [caller, callee]) },
        caveats: [
          asked.answers.some(({ cut }) => cut) && "This is a sample of the traces, so a rare call may be missing.",
          pairs.length > PAIRS_SHOWN && `Only the busiest ${PAIRS_SHOWN} pairs are listed.`,
        ],
      });
    },
  });
}
