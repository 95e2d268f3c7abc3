import { z } from "zod";
import { countWaitingApprovals } from "../../agents/guard/decisions.ts";
import type { Roster } from "../../agents/roster/roster.ts";
import type { DailyBudgets } from "../../agents/usage/cost-command.ts";
import { hasAskedModel } from "../../agents/usage/report.ts";
import { budgetSchema, budgetsToday } from "../../agents/usage/routes.ts";
import { hasRole } from "../../core/chat/roles.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { routesAbout, type Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { channelSchema, reportChannels } from "../../gateway/connections/health.ts";
import { countLiveElsewhere, countLiveIncidents, LIVE_STATUSES, listIncidents } from "../../ops/incidents/incidents.ts";
import { incidentSchema, summaryOf } from "../../ops/incidents/schemas.ts";
import { ALL_TEAMS, scopeAsked, teamFilter, within } from "../../ops/incidents/teams/scope.ts";
import type { OnCallConfig } from "../../ops/oncall/config.ts";
import { allRotas, dutyOf } from "../../ops/oncall/rotas.ts";
import { dutySchema } from "../../ops/oncall/routes.ts";

const { forViewers } = routesAbout("Server");
const INCIDENTS_SHOWN = 20;

const overviewSchema = z
  .object({
    liveIncidentCount: z.int(),
    otherTeamsIncidentCount: z.int().optional().describe("The unresolved ones that `team` leaves out"),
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

type OverviewConfig = OnCallConfig & { limits: DailyBudgets } & Record<
    "channels" | "people" | "sources" | "alert_sources",
    object
  >;

/** The console's first page, which joins what several features know. */
export const overviewFeature = defineFeature({
  open: (runtime, config: OverviewConfig, { roster }: { roster: Roster }) => ({
    routes: (server) => overviewRoutes(server, runtime, config, roster),
  }),
});

function overviewRoutes(server: Server, runtime: Runtime, config: OverviewConfig, roster: Roster): void {
  const { db, clock, directory } = runtime;
  const hasTables = (section: object) => Object.keys(section).length > 0;

  server.get(
    "/api/overview",
    forViewers("What needs attention, and what is set up", {
      querystring: z.object({ team: teamFilter }),
      response: { 200: overviewSchema },
    }),
    async ({ actor, query: { team = ALL_TEAMS } }) => {
      const [now, { role }] = [clock.now(), actor];
      const only = within(directory, scopeAsked(directory, team, actor));
      const live = await listIncidents(db, { statuses: LIVE_STATUSES, only, limit: INCIDENTS_SHOWN });
      const duties = allRotas(config.rotas).map(async (rota) => ({ rota: rota.id, ...(await dutyOf(db, rota, now)) }));
      return {
        onCall: await Promise.all(duties),
        liveIncidentCount: await countLiveIncidents(db, only),
        otherTeamsIncidentCount: only && (await countLiveElsewhere(db, only)),
        liveIncidents: live.map((incident) => summaryOf(directory, incident)),
        waitingApprovals: hasRole(role, "operator") ? await countWaitingApprovals(db, now) : null,
        channels: await reportChannels(db, directory, now),
        spentToday: hasRole(role, "admin") ? (await budgetsToday(runtime, config.limits, roster)).all : null,
        setup: {
          hasModel: roster.models.size > 0,
          hasChannel: hasTables(config.channels),
          hasPeople: hasTables(config.people),
          hasDataSource: hasTables(config.sources),
          hasAlertSource: hasTables(config.alert_sources),
          hasAnswered: await hasAskedModel(db),
          hasHadIncident: (await listIncidents(db, { limit: 1 })).length > 0,
        },
      };
    },
  );
}
