import { and, desc, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { auditLog } from "../../core/audit/tables.ts";
import { verifyAudit } from "../../core/audit/verify.ts";
import { listOf, mappedPage, paging, plainText, routesAbout, type Server } from "../../core/http/routes.ts";
import { actorSchema, jsonObject } from "../../core/http/schemas.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";

const { forAdmins } = routesAbout("Audit");

const entrySchema = z
  .object({
    seq: z.int(),
    at: z.string().meta({ format: "date-time" }),
    actor: actorSchema,
    action: z.string(),
    sessionId: z.string().optional(),
    traceId: z.string().optional(),
    details: jsonObject,
    keyId: z.string().nullable(),
    previous: z.string(),
    mac: z.string(),
  })
  .meta({ id: "AuditEntry" });

const verdictSchema = z
  .object({
    ok: z.boolean(),
    verified: z.int(),
    problem: z.object({ kind: z.string(), seq: z.int(), message: z.string() }).optional(),
    warnings: z.array(z.string()).describe("What a good result does not prove"),
  })
  .meta({ id: "AuditVerdict" });

function mentions(text: string) {
  const { entry } = auditLog;
  const searched = sql`concat_ws(' ', ${entry}->>'action', ${entry}->'actor'->>'name', ${entry}->>'details')`;
  return sql`strpos(lower(${searched}), lower(${text})) > 0`;
}

export function auditRoutes(server: Server, runtime: Runtime, dataDir: string): void {
  server.get(
    "/api/audit",
    forAdmins("List the audit log, newest first", {
      querystring: paging.extend({
        q: plainText.trim().max(200).optional().describe("Part of an action, an actor's name or the details"),
      }),
      response: { 200: listOf(entrySchema) },
    }),
    async ({ query: { q, cursor, limit } }) => {
      const older = cursor === undefined ? undefined : lt(auditLog.seq, cursor);
      const rows = await runtime.db
        .select()
        .from(auditLog)
        .where(and(older, q ? mentions(q) : undefined))
        .orderBy(desc(auditLog.seq))
        .limit(limit);
      return mappedPage(
        rows,
        limit,
        ({ seq }) => seq,
        ({ entry, ...link }) => ({ ...entry, ...link }),
      );
    },
  );

  server.get(
    "/api/audit/verify",
    forAdmins("Check the audit log for tampering", { response: { 200: verdictSchema } }),
    () => verifyAudit(runtime, dataDir),
  );
}
