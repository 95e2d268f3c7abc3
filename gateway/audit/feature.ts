import { defineFeature } from "../../core/features/feature.ts";
import { oldAuditEntries } from "./retention.ts";
import { auditRoutes } from "./routes.ts";
export const auditFeature = defineFeature({
  name: "audit",
  retention: { sweep: { records: [oldAuditEntries] } },
  open: (runtime, { server: { data_dir } }: { server: { data_dir: string } }) => ({
    routes: (server) => auditRoutes(server, runtime, data_dir),
  }),
});
