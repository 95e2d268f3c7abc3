import { z } from "zod";
import { SHORTEST_AUDIT_KEY } from "../../core/audit/key.ts";
import { secret } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { oldAuditEntries } from "./retention.ts";
import { auditRoutes } from "./routes.ts";
export const AUDIT_KEY_RULE = `must be at least ${SHORTEST_AUDIT_KEY} characters long. Make one with: openssl rand -hex 32`;

const auditSchema = z.strictObject({
  key: secret(z.string().min(SHORTEST_AUDIT_KEY, AUDIT_KEY_RULE))
    .optional()
    .describe("Signs the audit log. Default: DUTYROOM_AUDIT_KEY, else in embedded mode one made in the data folder"),
});

export const auditFeature = defineFeature({
  config: { audit: auditSchema.prefault({}) },
  retention: { sweep: { records: [oldAuditEntries] } },
  open: (runtime, { server: { data_dir } }: { server: { data_dir: string } }) => ({
    routes: (server) => auditRoutes(server, runtime, data_dir),
  }),
});
