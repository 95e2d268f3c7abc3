import { counted } from "../../host/readings.ts";
import { show } from "./figures.ts";
import { diagnosticTool, nothingFound } from "./scope.ts";
import { averageOf } from "./significance.ts";
import { callsOf, edgesOf, readTraffic, tallyOf } from "./traffic.ts";

const MAX_SHOWN = 50;

export const serviceDependencies = diagnosticTool(
  "service_dependencies",
  "List who calls whom according to request metrics, with each pair's rate, failures and mean latency.",
  async (scope) => {
    const { reader, window } = scope;
    const [outcomes, timed] = await Promise.all([readTraffic(scope, "failures"), readTraffic(scope, "seconds")]);
    const from = Math.max(window.from, Math.min(window.since, window.to - window.rateSeconds));
    const durations = edgesOf(timed.sent);
    const edges = edgesOf(outcomes.sent)
      .map((edge) => ({ ...edge, tally: tallyOf(edge, from, window.to) }))
      .sort((a, b) => b.tally.amount - a.tally.amount || b.tally.requests - a.tally.requests);
    if (edges.length === 0) return nothingFound(scope, "metrics of outgoing calls");

    const lines = edges.slice(0, MAX_SHOWN).map(({ caller, callee, tally }) => {
      if (tally.requests === 0) return `- ${caller} → ${callee}: no calls lately`;
      const duration = durations.find((other) => other.caller === caller && other.callee === callee);
      const mean = duration ? averageOf(tallyOf(duration, from, window.to)) : Number.NaN;
      const rate = show.per_second(tally.requests / (window.to - from + window.step));
      return `- ${caller} → ${callee}: ${rate}, ${show.ratio(averageOf(tally))} failed${mean >= 0 ? `, mean ${show.seconds(mean)}` : ""}`;
    });
    return reader.ok(
      [`${counted(edges.length, "pair")} of caller and callee, most failures first:`, ...lines].join("\n"),
      {
        range: window,
        reading: { calls: callsOf(outcomes.sent) },
        partial: edges.length > MAX_SHOWN ? `Only ${MAX_SHOWN} are shown; name a service to see its own.` : undefined,
      },
    );
  },
);
