import { estimateIncidentAt } from "../../../analysis/rca/incident-time.ts";
import { rankCauses } from "../../../analysis/rca/rank.ts";
import type { Series } from "../../../analysis/series.ts";
import { counted } from "../../host/readings.ts";
import { timeOf } from "../toolkit/reader.ts";
import { type Measured, readResource } from "./resources.ts";
import { added, diagnosticTool, divided, groupBy, nothingFound } from "./scope.ts";
import { ERRORS, findSymptoms, LATENCY } from "./symptoms.ts";
import { byService, callsOf, perRequest, readTraffic, together } from "./traffic.ts";

/** Noise alone scores below this. */
const LEAST_SCORE = 1;
const MAX_CAUSES = 5;

export const rankCausesTool = diagnosticTool(
  "rank_causes",
  "Rank services as the likely root cause, from requests, CPU, memory, GC and the call graph. `service` is the one that alerted.",
  async ({ reader, window, service: alerted }) => {
    const all = { reader, window };
    const [failures, seconds, cpu, memory, gc] = await Promise.all([
      readTraffic(all, "failures"),
      readTraffic(all, "seconds"),
      readResource(all, "cpuCores"),
      readResource(all, "memoryBytes"),
      readResource(all, "fullGcShare"),
    ]);
    // The ranking tells what a metric measures by the words in its name.
    const metrics = new Map<string, Record<string, Series>>();
    const put = (service: string, name: string, one: Series) =>
      metrics.set(service, { ...metrics.get(service), [name]: one });
    for (const [service, flows] of byService(failures.served)) {
      put(service, "error_rate", perRequest(together(flows)));
      put(service, "requests", together(flows).requests);
    }
    for (const [service, flows] of byService(seconds.served)) put(service, "latency", perRequest(together(flows)));
    for (const [service, calls] of byService(seconds.sent)) put(service, "client_latency", perRequest(together(calls)));
    for (const [name, { sent }] of Object.entries({ error_rate: failures, latency: seconds })) {
      for (const [callee, calls] of groupBy(sent, ({ callee }) => callee)) {
        if (!metrics.get(callee)?.[name]) put(callee, name, perRequest(together(calls)));
      }
    }
    for (const [name, measured] of Object.entries({ cpu, memory, gc })) {
      const processes = measured.filter(({ host }) => !host);
      for (const [service, own] of groupBy(processes, ({ service }) => service)) put(service, name, averaged(own));
    }
    if (metrics.size === 0 || (alerted && !metrics.has(alerted))) {
      return nothingFound({ ...all, service: alerted }, "request, CPU or memory metrics");
    }

    const [symptom] = [
      findSymptoms(ERRORS, failures, window, () => []),
      findSymptoms(LATENCY, seconds, window, () => []),
    ]
      .flatMap(({ findings }) => findings.filter(({ service }) => service === alerted))
      .sort((a, b) => b.strength - a.strength);
    const target = symptom && {
      service: symptom.service,
      metric: symptom.kind === "errors" ? "error_rate" : "latency",
    };
    const series = Object.fromEntries(metrics);
    const calls = callsOf(failures.sent);
    const incidentAt = estimateIncidentAt({ series, target });
    const ranked = incidentAt === undefined ? [] : rankCauses({ series, incidentAt, target, edges: calls });
    const causes = ranked.filter(({ score }) => score >= LEAST_SCORE).slice(0, MAX_CAUSES);

    const among = counted(metrics.size, "service");
    const lines = causes.map(
      ({ service, score, why }, at) => `${at + 1}. ${service} (score ${score.toFixed(1)}): ${why}`,
    );
    const verdict =
      incidentAt !== undefined && causes.length > 0
        ? `Likeliest causes among ${among}, of a change at ${timeOf(incidentAt)}. A clear fault scores 3 or more.`
        : `Inconclusive: none of ${among} stands out from its own past.`;
    return reader.ok([verdict, ...lines].join("\n"), { range: window, reading: { calls } });
  },
);

/** Over the instances that were there at each time, so that scaling out is no rise. */
function averaged(instances: Measured[]): Series {
  const present = instances.map(({ times, values }) => ({
    times,
    values: values.map((value) => Number(!Number.isNaN(value))),
  }));
  return divided(added(instances), added(present));
}
