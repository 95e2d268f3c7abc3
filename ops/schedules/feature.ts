import { schedule as tickAt } from "node-cron";
import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import type { PlaybooksConfig } from "../diagnosis/config.ts";
import type { ReportsConfig } from "../reports/config.ts";
import { openReporter } from "../reports/reporter.ts";
import { scheduleCommand } from "./commands.ts";
import { type SchedulesConfig, scheduleSections } from "./config.ts";
import { PREVIOUS } from "./definition.ts";
import { claimDue } from "./due.ts";
import { scheduleMetrics } from "./metrics.ts";
import { schedulesRetention } from "./retention.ts";
import { scheduleRoutes } from "./routes.ts";
import { advanceRuns } from "./run/advance.ts";
import { followConfig } from "./store.ts";
import { scheduleTools } from "./tools.ts";
import { playbooksOf, problemWithPlaybook } from "./vet.ts";

const DUE_JOB = "schedules";

export const schedulesFeature = defineFeature({
  name: "schedules",
  config: scheduleSections,
  checkConfig,
  retention: schedulesRetention,
  metrics: scheduleMetrics,
  helpGroup: "incidents",
  open,
});

function checkConfig(config: SchedulesConfig & PlaybooksConfig, check: References, directory: Directory): void {
  let playbooks: string[] | undefined;
  for (const [id, schedule] of Object.entries(config.schedules)) {
    for (const key of ["deliver_to", "owner"] as const)
      check.each(["schedules", id, key], schedule[key], (target) => directory.problemWithTarget(target));
    check.agent(["schedules", id, "agent"], schedule.agent);
    check.table(["schedules", id, "sees"], schedule.sees, "schedules", [PREVIOUS, ...Object.keys(config.schedules)]);
    check.each(["schedules", id, "playbook"], schedule.playbook, (name) => {
      playbooks ??= playbooksOf(config);
      return problemWithPlaybook(name, playbooks);
    });
  }
}

function open(
  runtime: Runtime,
  config: SchedulesConfig & ReportsConfig & { rotas: object },
  around: { publicUrl?: string; agentNames: string[] },
): Contribution {
  const reporter = openReporter(runtime, config, around);
  const choices = { config, playbooks: reporter.playbooks() };
  return {
    commands: [scheduleCommand(choices)],
    tools: scheduleTools(runtime, choices),
    routes: (server) =>
      scheduleRoutes(server, runtime, choices, { agents: around.agentNames, rotas: Object.keys(config.rotas) }),
    startGatewayJobs() {
      claimEachSecond(runtime, config);
      advanceRuns(runtime, reporter);
    },
  };
}

/** node-cron only ticks, at the top of each second. Due times are in the database, so a lost tick loses nothing. */
function claimEachSecond(runtime: Runtime, config: SchedulesConfig): void {
  const { background } = runtime;
  const ticker = tickAt("* * * * * *", () => void background.runNow(DUE_JOB), {
    timezone: "UTC",
    suppressMissedWarning: true,
  });
  let isConfigFollowed = false;
  background.add({
    name: DUE_JOB,
    everyMs: MINUTE_MS,
    windDown: () => ticker.destroy(),
    async run() {
      if (!isConfigFollowed) await transact(runtime, (tx) => followConfig(tx, config));
      isConfigFollowed = true;
      return claimDue(runtime);
    },
  });
}
