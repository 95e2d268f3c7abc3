import type { Series } from "../../../analysis/series.ts";
import type { Window } from "../toolkit/window.ts";
import { show } from "./figures.ts";
import { type Finding, findingOf, highest, type Quantity, report } from "./findings.ts";
import { findRise, grewBy, type Rise } from "./rise.ts";
import { diagnosticTool, nothingFound } from "./scope.ts";
import { averageOf, failsOften } from "./significance.ts";
import { ERRORS, findSymptoms } from "./symptoms.ts";
import { byService, callsOf, edgesOf, readTraffic, tallyOf, together } from "./traffic.ts";

const TRAFFIC: Quantity = { kind: "traffic", title: { en: "Requests", zh: "请求量" }, unit: "per_second" };

const tripled = grewBy(3, 2);
const MAX_CALLS_NAMED = 3;

export const checkRequests = diagnosticTool(
  "check_requests",
  "Find HTTP and RPC failures by service, instance, caller and callee, and surges or drops in traffic.",
  async (scope) => {
    const traffic = await readTraffic(scope, "failures");
    const edges = edgesOf(traffic.sent);
    const failingCalls = (service: string, { from, to }: Rise) =>
      edges
        .filter(({ caller, callee }) => caller === service || callee === service)
        .map((edge) => ({ ...edge, tally: tallyOf(edge, from, to) }))
        .filter(({ tally }) => failsOften(tally))
        .sort((a, b) => b.tally.amount - a.tally.amount)
        .slice(0, MAX_CALLS_NAMED)
        .map(({ caller, callee, tally }) => {
          const share = show.ratio(averageOf(tally));
          return caller === service
            ? { en: `${share} of its calls to ${callee} fail`, zh: `调用 ${callee} 有 ${share} 失败` }
            : { en: `${share} of calls from ${caller} fail`, zh: `来自 ${caller} 的调用有 ${share} 失败` };
        });

    const { findings, examined } = findSymptoms(ERRORS, traffic, scope.window, failingCalls);
    if (examined.length === 0) return nothingFound(scope, "request metrics");
    const swings = byService(traffic.served).flatMap(
      ([service, flows]) => swing(service, together(flows).requests, scope.window) ?? [],
    );
    return report(scope, {
      trouble: "failing requests or unusual traffic",
      kinds: ["errors", "traffic"],
      examined,
      findings: [...findings, ...swings],
      notes: highest(ERRORS, examined),
      calls: callsOf(traffic.sent),
    });
  },
);

function swing(service: string, requests: Series, window: Window): Finding | undefined {
  const surge = findRise(requests, window, (level, before) => before > 0 && tripled(level, before));
  const mirrored = { ...requests, values: requests.values.map((value) => -value) };
  const drop = findRise(mirrored, window, (level, before) => tripled(-before, -level));
  const change = surge ?? (drop && { ...drop, level: Math.abs(drop.level), before: -drop.before });
  return change && findingOf(TRAFFIC, { service, ...requests }, change, { strength: 0.4 });
}
