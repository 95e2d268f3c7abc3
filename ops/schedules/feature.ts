import { schedule as tickAt } from "node-cron";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import type { OpsConfig } from "../config.ts";
import { openPress } from "../reports/open-press.ts";
import { scheduleCommand } from "./commands.ts";
import { claimDue } from "./due.ts";
import { advanceRuns } from "./run/advance.ts";
import { followConfig } from "./store.ts";
import { scheduleTools } from "./tools.ts";

const DUE_JOB = "schedules";

export const schedulesFeature = defineFeature({ name: "schedules", helpGroup: "incidents", open });

function open(runtime: Runtime, config: OpsConfig, around: { publicUrl?: string }): Contribution {
  const press = openPress(runtime, config, around);
  const choices = { config, playbooks: press.playbooks() };
  return {
    commands: [scheduleCommand(choices)],
    tools: scheduleTools(runtime, choices),
    startGatewayJobs() {
      claimEachSecond(runtime, config);
      advanceRuns(runtime, press);
    },
  };
}

/** node-cron only ticks, at the top of each second. Due times are in the database, so a lost tick loses nothing. */
function claimEachSecond(runtime: Runtime, config: OpsConfig): void {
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
