import { sql } from "drizzle-orm";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { type Job, NOW } from "../../core/runtime/background.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { alertmanagersOf } from "../clients/alertmanager/senders.ts";
import { silenceCommands } from "./commands.ts";
import { type SilencesConfig, silenceSections } from "./config.ts";
import { keepCopies } from "./copies/job.ts";
import { followConfig } from "./follow-config.ts";
import { silencesRetention } from "./retention.ts";
import { silenceRoutes } from "./routes.ts";
import { sweepNext } from "./sweep.ts";
import { silences } from "./tables.ts";
import { silenceTools } from "./tools.ts";

export const silencesFeature = defineFeature({
  name: "silences",
  config: silenceSections,
  retention: silencesRetention,
  helpGroup: "incidents",
  open,
});

function open(runtime: Runtime, config: SilencesConfig): Contribution {
  const alertmanagers = alertmanagersOf(config);
  const hasAlerts =
    alertmanagers.length > 0 || Object.keys({ ...config.alert_sources, ...config.maintenance }).length > 0;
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
  let isConfigFollowed = false;
  return {
    name: "silences",
    role: "gateway",
    when: sql`(select min(${silences.sweepAt}) from ${silences}) <= ${NOW}`,
    async run() {
      if (!isConfigFollowed) await transact(runtime, (tx) => followConfig(tx, config));
      isConfigFollowed = true;
      return transact(runtime, (tx) => sweepNext(tx, config));
    },
  };
}
