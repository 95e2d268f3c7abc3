import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import { LIVE_STATUSES, listIncidents } from "../incidents/incidents.ts";
import { hostTools } from "../sources/host/tools.ts";
import { capacityPeaks } from "../sources/metrics/prometheus/inspection/peaks.ts";
import type { PrometheusSettings } from "../sources/metrics/prometheus/settings.ts";
import { sourceTools } from "../sources/registry.ts";
import { groupByWorker } from "../sources/source.ts";
import { chartTool } from "./chart-tool.ts";
import { type InspectionConfig, inspectionSections } from "./config.ts";
import { fleetTool } from "./fleet.ts";
import { probeTools } from "./probes/tools.ts";
import { sloTool } from "./slo-tool.ts";

const MOST_INCIDENTS = 1000;

export const inspectionFeature = defineFeature({ config: inspectionSections, checkConfig, reopens: true, open });

function checkConfig({ sources, slos }: InspectionConfig, check: References): void {
  const prometheuses = Object.keys(sources).filter((id) => sources[id]?.type === "prometheus");
  for (const [id, { source }] of Object.entries(slos))
    check.table(["slos", id, "source"], source, "sources", prometheuses);
}

/** The tools that need more of the config than one source's table. */
function open(runtime: Runtime, config: InspectionConfig & IncidentSettings): Contribution {
  const { clock } = runtime;
  const { timezone } = config.incidents;
  const sources = Object.entries(config.sources).map(([id, settings]) => ({ ...settings, id }));
  const prometheuses = sources.filter((source) => source.type === "prometheus");
  const [ids, groups] = [prometheuses.map(({ id }) => id), groupByWorker<PrometheusSettings>(prometheuses)];
  const slos = Object.entries(config.slos).map(([id, slo]) => ({ ...slo, id, source: slo.source ?? ids[0] ?? "" }));

  const pictures = groups.flatMap((group) => [
    capacityPeaks(timezone)(group, clock),
    chartTool(runtime, timezone, group),
  ]);
  const objectives = groups.flatMap((group) => {
    // One whose source is misspelt is kept, to be reported.
    const own = slos.filter(({ source }) => !ids.includes(source) || group.sources.some(({ id }) => id === source));
    return own.length > 0 ? [sloTool(own, group, clock)] : [];
  });
  const probes = probeTools(config.probes, clock);

  const fleet = fleetTool(
    [
      // Each source by itself, since a tool that serves several asks only the first by default.
      ...sources.map((source) => ({
        name: source.id,
        tools: sourceTools({ [source.id]: source }, clock).filter((tool) => !hostTools.includes(tool)),
      })),
      { name: "[slos]", tools: objectives },
      { name: "[probes]", tools: probes },
    ],
    (service) => listIncidents(runtime.db, { statuses: LIVE_STATUSES, service, limit: MOST_INCIDENTS }),
    clock,
  );
  return { tools: [...pictures, ...objectives, ...probes, ...fleet] };
}
