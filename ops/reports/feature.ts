import { defineFeature } from "../../core/features/feature.ts";
import { byAge } from "../../core/retention/policy.ts";
import { type ReportsConfig, reportSections } from "./config.ts";
import { reportRoutes } from "./routes.ts";
import { reportKeys, reports } from "./tables.ts";

/** A report is made by a schedule's run. */
export const reportsFeature = defineFeature({
  config: reportSections,
  retention: { sweep: { records: [byAge("reports", reports.createdAt)] }, kept: { presentState: [reportKeys] } },
  open: (runtime, { reports }: Pick<ReportsConfig, "reports">, { publicUrl }: { publicUrl?: string }) => ({
    routes: (server) => reportRoutes(server, runtime, reports.link_lifetime, publicUrl),
  }),
});
