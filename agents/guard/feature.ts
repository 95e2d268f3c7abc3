import { defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { AgentContribution } from "../contribution.ts";
import type { RosterConfig } from "../roster/config.ts";
import type { FindAgent, Roster } from "../roster/roster.ts";
import { auditCalls } from "../toolbox/audit-calls.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { openAdvisor } from "./advisor.ts";
import { checkBatches } from "./check-worker.ts";
import { guardCommands } from "./commands.ts";
import { type GuardConfig, guardAgentKeys, guardSections } from "./config.ts";
import { decideCalls } from "./decide.ts";
import { expireWhenDue } from "./decisions.ts";
import { HeldJobs } from "./held-jobs.ts";
import { type JobConfig, runToolJobs } from "./job-worker.ts";
import { endWhenAbandoned } from "./jobs.ts";
import { readApprovals } from "./metrics.ts";
import { placeCalls } from "./place.ts";
import { policiesOf } from "./policy.ts";
import { guardRetention } from "./retention.ts";
import { approvalRoutes } from "./routes.ts";

export const guardFeature = defineFeature({
  config: guardSections,
  agentKeys: guardAgentKeys,
  checkConfig: ({ advisor, profiles }: GuardConfig & RosterConfig, check) =>
    check.table(["advisor", "profile"], advisor.profile, "profiles", Object.keys(profiles)),
  retention: guardRetention,
  metrics: { read: readApprovals },
  helpGroup: "agent",
  open,
});

interface Needs {
  roster: Roster;
  findAgent: FindAgent;
  toolbox: Toolbox;
}

function open(
  runtime: Runtime,
  config: GuardConfig & JobConfig,
  { roster, findAgent, toolbox }: Needs,
): AgentContribution {
  const held = new HeldJobs(runtime);
  return {
    stages: {
      audit: auditCalls(runtime),
      decide: decideCalls(runtime, config, held, {
        ruleOn: policiesOf(runtime.db, config, toolbox),
        advisor: openAdvisor(runtime, config.advisor, roster.models),
        onPermissionRequest: toolbox.reviewRequest,
      }),
      place: placeCalls(runtime, config.worker.labels),
    },
    routes: (server) => approvalRoutes(server, runtime),
    commands: guardCommands,
    jobs: [
      expireWhenDue(runtime),
      endWhenAbandoned(runtime),
      ...runToolJobs(runtime, config, held, findAgent, toolbox),
      checkBatches(runtime, findAgent, toolbox),
    ],
  };
}
