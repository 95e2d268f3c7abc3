import { and, eq, gt, ne, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { z } from "zod";
import { usage } from "../../../agents/usage/tables.ts";
import { approvals } from "../../../core/approvals/tables.ts";
import { hasRole } from "../../../core/chat/roles.ts";
import { viewer } from "../../../core/http/routes.ts";
import { reportChannels } from "../../../gateway/connections/health.ts";
import { channelSchema } from "../../../gateway/connections/routes.ts";
import { LIVE_STATUSES, listIncidents } from "../../../ops/incidents/incidents.ts";
import { summaryOf } from "../../../ops/incidents/reports/summary.ts";
import { incidentSchema } from "../../../ops/incidents/schemas.ts";
import { incidents } from "../../../ops/incidents/tables.ts";
import { allRotas, dutyOf } from "../../../ops/oncall/rotas.ts";
import { dutySchema } from "../../../ops/oncall/routes.ts";
import type { Routes } from "../api.ts";
import { budgetSchema, budgetsToday } from "./usage.ts";

const INCIDENTS_SHOWN = 20;

const overviewSchema = z
  .object({
    liveIncidentCount: z.int(),
    liveIncidents: z.array(incidentSchema).describe(`The newest ${INCIDENTS_SHOWN} that are not resolved`),
    onCall: z.array(dutySchema.extend({ rota: z.string() })),
    waitingApprovals: z.int().nullable().describe("Null below operator"),
    channels: z.array(channelSchema),
    spentToday: budgetSchema.nullable().describe("Null below admin"),
    setup: z.object({
      hasModel: z.boolean(),
      hasChannel: z.boolean(),
      hasPeople: z.boolean(),
      hasDataSource: z.boolean(),
      hasAlertSource: z.boolean(),
      hasAnswered: z.boolean().describe("A model has been asked"),
      hasHadIncident: z.boolean(),
    }),
  })
  .meta({ id: "Overview" });

export const overviewRoutes: Routes = async (server, { runtime, config, roster }) => {
  const { db, clock, directory } = runtime;
  const hasRows = async (table: PgTable) => (await db.select({ one: sql`1` }).from(table).limit(1)).length > 0;
  const hasTables = (section: object) => Object.keys(section).length > 0;

  server.get(
    "/api/overview",
    {
      config: viewer,
      schema: {
        summary: "What needs attention, and what is set up",
        tags: ["Server"],
        response: { 200: overviewSchema },
      },
    },
    async ({ actor: { role } }) => {
      const now = clock.now();
      const isWaiting = and(eq(approvals.state, "pending"), gt(approvals.expiresAt, now));
      const duties = allRotas(config.rotas).map(async (rota) => ({ rota: rota.id, ...(await dutyOf(db, rota, now)) }));
      return {
        onCall: await Promise.all(duties),
        liveIncidentCount: await db.$count(incidents, ne(incidents.status, "resolved")),
        liveIncidents: (await listIncidents(db, { statuses: LIVE_STATUSES, limit: INCIDENTS_SHOWN })).map(summaryOf),
        waitingApprovals: hasRole(role, "operator") ? await db.$count(approvals, isWaiting) : null,
        channels: await reportChannels(db, directory, now),
        spentToday: hasRole(role, "admin") ? (await budgetsToday(runtime, config.limits, roster)).all : null,
        setup: {
          hasModel: roster.models.size > 0,
          hasChannel: hasTables(config.channels),
          hasPeople: hasTables(config.people),
          hasDataSource: hasTables(config.sources),
          hasAlertSource: hasTables(config.alert_sources),
          hasAnswered: await hasRows(usage),
          hasHadIncident: await hasRows(incidents),
        },
      };
    },
  );
};
