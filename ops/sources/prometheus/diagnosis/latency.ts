import type { Phrase } from "../../../../core/signs.ts";
import { pointsOf, valuesOf } from "../../../analysis/series.ts";
import { median } from "../../../analysis/stats.ts";
import { BY_SERVICE, ofService, serviceOf } from "../toolkit/labels.ts";
import { REQUESTS } from "./conventions.ts";
import { show } from "./figures.ts";
import { highest, report } from "./findings.ts";
import type { Rise } from "./rise.ts";
import { diagnosticTool, nothingFound, type Scope } from "./scope.ts";
import { findSymptoms, LATENCY } from "./symptoms.ts";
import { callsOf, edgesOf, rateOf, readTraffic, together, totalOf } from "./traffic.ts";

const LEAST_WAITING_SHARE = 0.1;
const MAX_CALLEES_NAMED = 3;

export const checkLatency = diagnosticTool(
  "check_latency",
  "Find services that got slower, and how much of their time goes in waiting on each callee.",
  async (scope) => {
    const [traffic, tails] = await Promise.all([readTraffic(scope, "seconds"), readTails(scope)]);
    const edges = edgesOf(traffic.sent);

    const tailOf = (service: string, { from, to }: Rise): Phrase[] => {
      const points = tails
        .filter((one) => one.service === service)
        .slice(0, 1)
        .flatMap(pointsOf);
      const p99 = median(valuesOf(points.filter(({ time }) => time >= from && time <= to)));
      return p99 > 0 ? [{ en: `p99 ${show.seconds(p99)}`, zh: `p99 为 ${show.seconds(p99)}` }] : [];
    };
    const waitsOf = (service: string, { from, to }: Rise): Phrase[] => {
      const spent = totalOf(together(traffic.served.filter((flow) => flow.service === service)).amount, from, to);
      const waits = edges
        .filter(({ caller }) => caller === service)
        // Calls made side by side can add up to more than the request took.
        .map(({ callee, amount }) => ({ callee, share: Math.min(1, totalOf(amount, from, to) / spent) }))
        .sort((a, b) => b.share - a.share);
      const long = waits.filter(({ share }) => share >= LEAST_WAITING_SHARE).slice(0, MAX_CALLEES_NAMED);
      if (waits.length > 0 && long.length === 0)
        return [{ en: "hardly any of it in its calls", zh: "耗时基本不在下游调用" }];
      return long.map(({ callee, share }) => ({
        en: `${show.ratio(share)} of it waiting on ${callee}`,
        zh: `其中 ${show.ratio(share)} 在等待 ${callee}`,
      }));
    };

    const { findings, examined } = findSymptoms(LATENCY, traffic, scope.window, (service, rise) => [
      ...tailOf(service, rise),
      ...waitsOf(service, rise),
    ]);
    if (examined.length === 0) return nothingFound(scope, "request duration metrics");
    return report(scope, {
      trouble: "slower requests",
      kinds: ["latency"],
      examined,
      findings,
      notes: highest(LATENCY, examined),
      calls: callsOf(traffic.sent),
    });
  },
);

/** The 99th percentile in seconds, for the services that have buckets. */
async function readTails({ reader, window, service }: Scope) {
  const queries = REQUESTS.filter(({ side }) => side === "served").map((convention) => {
    const buckets = rateOf(convention, `${convention.duration}_bucket`, window.rateSeconds);
    return `histogram_quantile(0.99, sum by (${BY_SERVICE}, le) (${buckets})) / ${convention.unitsPerSecond ?? 1}`;
  });
  const found = await Promise.all(queries.map((query) => reader.range(ofService(query, service), window)));
  return found.flat().map((one) => ({ ...one, service: serviceOf(one.labels) }));
}
