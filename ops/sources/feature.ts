import { defineFeature } from "../../core/features/feature.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import { examineSource } from "./probe.ts";
import { type SourcesConfig, sourceSections, sourceTools } from "./registry.ts";
import { type SourceRoutesConfig, sourceRoutes } from "./routes.ts";

export const sourcesFeature = defineFeature({
  config: sourceSections,
  checkConfig({ sources, alert_sources }: SourcesConfig & AlertsConfig, check) {
    for (const [id, source] of Object.entries(sources)) {
      if (source.type === "alertmanager")
        check.table(
          ["sources", id, "alert_sources"],
          source.alert_sources,
          "alert_sources",
          Object.keys(alert_sources),
        );
    }
  },
  probe: {
    subject: "sources",
    run: ({ sources, worker }: SourcesConfig & { worker: { labels: string[] } }, { redact }) =>
      Promise.all(Object.entries(sources).map(([id, settings]) => examineSource(id, settings, worker.labels, redact))),
  },
  open: (runtime, config: SourceRoutesConfig, { publicUrl }: { publicUrl?: string }) => ({
    tools: sourceTools(config.sources, runtime.clock),
    routes: (server) => sourceRoutes(server, runtime, config, publicUrl),
  }),
});
