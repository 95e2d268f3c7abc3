import { count, lte, sql } from "drizzle-orm";
import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { theRow } from "../../core/db/rows.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { FeatureMetrics } from "../../core/metrics/feature-metrics.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { PlaybooksConfig } from "../diagnosis/config.ts";
import type { ReportsConfig } from "../reports/config.ts";
import { openReporter } from "../reports/reporter.ts";
import { scheduleCommand } from "./commands.ts";
import { type SchedulesConfig, scheduleSections } from "./config.ts";
import { PREVIOUS } from "./definition.ts";
import { claimWhenDue } from "./due.ts";
import { problemWithReportTeam } from "./report-scope.ts";
import { scheduleRoutes } from "./routes.ts";
import { advanceRuns } from "./run/advance.ts";
import { ENDINGS, scheduleProposals, scheduleRuns, schedules } from "./tables.ts";
import { scheduleTools } from "./tools.ts";
import { playbooksOf, problemWithPlaybook } from "./vet.ts";

const scheduleMetrics: FeatureMetrics = {
  count({ counter }, { telemetry }) {
    const runs = counter("schedule_runs", "Scheduled runs that ended", "ending");
    for (const ending of ENDINGS) runs.inc({ ending }, 0);
    telemetry.on("committed", (commit) => {
      for (const { event } of commit) {
        if (event.type !== "record.changed" || event.kind !== "schedule") continue;
        const ending = ENDINGS.find((each) => event.change === `run.${each}`);
        if (ending) runs.inc({ ending });
      }
    });
  },

  async read({ db, now, gauge, queue }) {
    const { paused, failures, nextRunAt } = schedules;
    await queue({ queue: "schedules" }, { table: schedules, waiting: lte(nextRunAt, now), since: nextRunAt });
    const sizes = await db
      .select({
        ok: count(sql`case when ${paused} is null and ${failures} = 0 then 1 end`),
        failing: count(sql`case when ${paused} is null and ${failures} > 0 then 1 end`),
        paused: count(paused),
      })
      .from(schedules);
    const byState = gauge("schedules", "Schedules; a failing one failed its last run", "state");
    for (const [state, size] of Object.entries(theRow(sizes))) byState.set({ state }, size);
  },
};

const isNotNewestRun = sql`exists (select from schedule_runs newer
  where newer.schedule_id = ${scheduleRuns.scheduleId} and newer.position > ${scheduleRuns.position})`;

export const schedulesFeature = defineFeature({
  config: scheduleSections,
  checkConfig,
  retention: {
    sweep: {
      messages: [byAge("conversations", scheduleRuns.endedAt, sql`not busy and review_at is null`, isNotNewestRun)],
    },
    kept: { queues: [scheduleProposals], madeByPeople: [schedules] },
    busySessions: sql`select (commission->>'sessionId')::uuid from schedule_runs where busy`,
  },
  metrics: scheduleMetrics,
  helpGroup: "incidents",
  reopens: true,
  open,
});

function checkConfig(config: SchedulesConfig & PlaybooksConfig, check: References, directory: Directory): void {
  let playbooks: string[] | undefined;
  for (const [id, schedule] of Object.entries(config.schedules)) {
    for (const key of ["deliver_to", "owner"] as const)
      check.each(["schedules", id, key], schedule[key], (target) => directory.problemWithTarget(target));
    check.each(["schedules", id, "team"], schedule.team, (team) => problemWithReportTeam(directory, team));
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
      scheduleRoutes(server, runtime, choices, { agents: around.agentNames, rotas: () => Object.keys(config.rotas) }),
    jobs: [claimWhenDue(runtime, config), ...advanceRuns(runtime, reporter)],
  };
}
