import { defineFeature } from "../../core/features/feature.ts";
import { type ReportsConfig, reportSections } from "./config.ts";
import { reportRoutes } from "./routes.ts";

/** A report is made by a schedule's run. */
export const reportsFeature = defineFeature({
  name: "reports",
  config: reportSections,
  open: (runtime, { reports }: Pick<ReportsConfig, "reports">, { publicUrl }: { publicUrl?: string }) => ({
    routes: (server) => reportRoutes(server, runtime, reports.link_lifetime, publicUrl),
  }),
});
