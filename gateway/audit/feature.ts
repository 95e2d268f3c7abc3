import { asc, not, sql } from "drizzle-orm";
import { z } from "zod";
import { lastEntry } from "../../core/audit/chain.ts";
import { lastCheckpoint, pruneAudit, prunedThrough } from "../../core/audit/checkpoint.ts";
import { SHORTEST_AUDIT_KEY } from "../../core/audit/key.ts";
import { auditLog } from "../../core/audit/tables.ts";
import { verifyAudit } from "../../core/audit/verify.ts";
import { secret } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { isBefore, type Policy } from "../../core/retention/policy.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { auditRoutes } from "./routes.ts";

const BATCH = 2000;

/** Only a log that verifies is pruned. Otherwise backdating an entry would get its removal signed. */
const oldAuditEntries: Policy = {
  tables: [auditLog],
  period: "audit",
  async *prune({ runtime, db, dataDir, before }) {
    const newest = await lastEntry(db);
    const isRecent = not(isBefore(sql`(${auditLog.entry}->>'at')::timestamptz`, before.audit));
    const [recent] = await db.select().from(auditLog).where(isRecent).orderBy(asc(auditLog.seq)).limit(1);
    const through = ((recent ?? newest)?.seq ?? 0) - 1;
    let pruned = prunedThrough(await lastCheckpoint(db));
    if (through <= pruned) return;

    const { problem } = await verifyAudit(runtime, dataDir);
    if (problem) throw new Error(`The audit log does not verify, so all of it is kept. ${problem.message}`);
    while (pruned < through) {
      const count = Math.min(BATCH, through - pruned);
      pruned += count;
      await transact(runtime, (tx) => pruneAudit(tx, pruned));
      yield count;
    }
  },
};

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
