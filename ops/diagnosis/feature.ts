import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { diagnoseCommand, evidenceCommand } from "./commands.ts";
import { conclude } from "./conclude.ts";
import { diagnosisRunner } from "./diagnose.ts";
import { archiveUnusedLessons } from "./learning/archive.ts";
import { learningCommands } from "./learning/commands.ts";
import { studyEndedIncidents } from "./learning/study.ts";
import { lookAgainWhenDue } from "./looks.ts";
import { loadPlaybooks } from "./playbooks/load.ts";
import { recheckAfterWrites } from "./recheck.ts";
import { tellOfRefusedRemedies } from "./remedy.ts";

export const diagnosisFeature = defineFeature({ name: "diagnosis", helpGroup: "incidents", open });

function open(runtime: Runtime, config: OpsConfig, { publicUrl }: { publicUrl?: string }): Contribution {
  const playbooks = loadPlaybooks(config.playbooks.folders);
  let isConcluding = false;
  function startConcluding(apiOnly: boolean) {
    if (!isConcluding)
      diagnosisRunner.onResult(runtime, (batch) => conclude(runtime, config, batch, publicUrl), { apiOnly });
    isConcluding = true;
  }
  return {
    // A process that serves one command line starts no jobs, and must still answer its own `/diagnose`.
    commands: [
      diagnoseCommand(config, playbooks, () => startConcluding(true)),
      evidenceCommand(config),
      ...learningCommands(config),
    ],
    startGatewayJobs() {
      startConcluding(false);
      tellOfRefusedRemedies(runtime);
      if (Object.keys(config.alert_sources).length === 0) return;
      lookAgainWhenDue(runtime, config, playbooks);
      recheckAfterWrites(runtime, config);
      studyEndedIncidents(runtime, config);
      archiveUnusedLessons(runtime, config);
    },
  };
}
