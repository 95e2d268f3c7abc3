import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { PlaybooksConfig } from "../diagnosis/config.ts";
import type { ReportsConfig } from "../reports/config.ts";
import { openReporter } from "../reports/reporter.ts";
import { scheduleCommand } from "./commands.ts";
import { type SchedulesConfig, scheduleSections } from "./config.ts";
import { PREVIOUS } from "./definition.ts";
import { claimWhenDue } from "./due.ts";
import { scheduleMetrics } from "./metrics.ts";
import { schedulesRetention } from "./retention.ts";
import { scheduleRoutes } from "./routes.ts";
import { advanceRuns } from "./run/advance.ts";
import { scheduleTools } from "./tools.ts";
import { playbooksOf, problemWithPlaybook } from "./vet.ts";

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
    jobs: [claimWhenDue(runtime, config), ...advanceRuns(runtime, reporter)],
  };
}
