import { sql } from "drizzle-orm";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { byAge, goesWith, isIn } from "../../core/retention/policy.ts";
import { finds, type Job, NOW } from "../../core/runtime/background.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { alertmanagersOf } from "../clients/alertmanager/senders.ts";
import { silenceCommands } from "./commands.ts";
import { type MaintenanceConfig, type SilencesConfig, silenceSections } from "./config.ts";
import { hasRunOut } from "./configured.ts";
import { keepCopies } from "./copies/job.ts";
import { followConfig } from "./follow-config.ts";
import { silenceRoutes } from "./routes.ts";
import { sweepNext } from "./sweep.ts";
import { silenceCopies, silencedAlerts, silences } from "./tables.ts";
import { silenceTools } from "./tools.ts";

/** Neither its alerts nor an Alertmanager have yet to hear that it ended, and the config would not bring it back. */
const isSilenceSettled = sql`sweep_at is null and config_key is null
  and not exists (select from silence_copies where silence_id = ${silences.id} and due_at is not null)`;

export const silencesFeature = defineFeature({
  config: silenceSections,
  checkConfig({ maintenance, time_intervals }: MaintenanceConfig, check) {
    for (const [id, { during }] of Object.entries(maintenance))
      check.table(["maintenance", id, "during"], during, "time_intervals", Object.keys(time_intervals));
  },
  retention: {
    sweep: {
      silences: [
        byAge("incidents", silences.endsAt, isSilenceSettled),
        ...[silencedAlerts, silenceCopies].map(({ silenceId }) => goesWith(silences.id, silenceId)),
      ],
    },
    holdsIncident: (id) => isIn(silences.incidentId, id),
  },
  helpGroup: "incidents",
  reopens: true,
  open,
});

function open(runtime: Runtime, config: SilencesConfig): Contribution {
  const alertmanagers = alertmanagersOf(config);
  const hasAlerts =
    alertmanagers.length > 0 ||
    Object.keys({ ...config.alert_sources, ...config.monitors, ...config.maintenance }).length > 0;
  const always: Contribution = {
    commands: silenceCommands(config),
    routes: (server) => silenceRoutes(server, runtime, config),
  };
  if (!hasAlerts) return always;
  return {
    ...always,
    tools: silenceTools(runtime, config),
    jobs: [sweepWhenDue(runtime, config), ...(alertmanagers.length > 0 ? [keepCopies(runtime, alertmanagers)] : [])],
  };
}

/** Not exclusive: the gateway that starts with a new config is the one that must store its windows. */
function sweepWhenDue(runtime: Runtime, config: SilencesConfig): Job {
  const { db, clock } = runtime;
  const recurs = Object.values(config.maintenance).some(({ during }) => during);
  const isSweepDue = sql`(select min(${silences.sweepAt}) from ${silences}) <= ${NOW}`;
  let isConfigFollowed = false;
  return {
    name: "silences",
    role: "gateway",
    when: recurs ? sql`${isSweepDue} or ${finds(db.select().from(silences).where(hasRunOut(NOW)))}` : isSweepDue,
    async run() {
      if (!isConfigFollowed || (recurs && (await db.$count(silences, hasRunOut(clock.now()))) > 0))
        await transact(runtime, (tx) => followConfig(tx, config));
      isConfigFollowed = true;
      return transact(runtime, (tx) => sweepNext(tx, config));
    },
  };
}
