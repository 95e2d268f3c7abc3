import { eq, sql } from "drizzle-orm";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { checking } from "../../core/checks/batches.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { isWaiting } from "../../core/jobs/queue.ts";
import { jobs } from "../../core/jobs/tables.ts";
import { backlogOf } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { AgentContribution } from "../contribution.ts";
import type { RosterConfig } from "../roster/config.ts";
import type { FindAgent, Roster } from "../roster/roster.ts";
import { auditCalls } from "../toolbox/audit-calls.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { openAdvisor } from "./advisor.ts";
import { guardCommands } from "./commands.ts";
import { type GuardConfig, guardAgentKeys, guardSections } from "./config.ts";
import { decideCalls } from "./decide.ts";
import { expireWhenDue, isUndecided } from "./decisions.ts";
import { HeldJobs } from "./held-jobs.ts";
import { type JobConfig, runToolJobs } from "./job-worker.ts";
import { endWhenAbandoned } from "./jobs.ts";
import { placeCalls } from "./place.ts";
import { policiesOf } from "./policy.ts";
import { approvalRoutes } from "./routes.ts";
import { checkBatches } from "./run-checks.ts";

const period = "conversations";

export const guardFeature = defineFeature({
  config: guardSections,
  agentKeys: guardAgentKeys,
  checkConfig: ({ advisor, profiles }: GuardConfig & RosterConfig, check) =>
    check.table(["advisor", "profile"], advisor.profile, "profiles", Object.keys(profiles)),
  retention: {
    sweep: {
      messages: [
        byAge(period, toolJobs.createdAt, sql`state = 'ended'`, isAtRest(toolJobs.sessionId)),
        byAge(period, approvals.expiresAt, sql`state <> 'pending'`, isAtRest(approvals.homeId)),
      ],
    },
    busySessions: sql`select unnest(array[session_id, home_id]) from approvals where state = 'pending'
    union all select session_id from tool_jobs where state <> 'ended'`,
  },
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

async function readApprovals({ db, now, gauge, queue }: Scrape): Promise<void> {
  const isDue = isWaiting(checking.name, sql`${now.toISOString()}::timestamptz`);
  await queue({ queue: "checks" }, { table: jobs, waiting: isDue, since: jobs.dueAt });
  await queue(
    { queue: "tool_jobs" },
    { table: toolJobs, waiting: eq(toolJobs.state, "queued"), since: toolJobs.createdAt },
  );

  const asked = {
    table: approvals,
    waiting: isUndecided(now),
    since: approvals.createdAt,
    order: [approvals.expiresAt],
  };
  const { depth, oldestSeconds } = await backlogOf(db, asked, now);
  gauge("approvals_waiting", "Approval requests that nobody has decided").set(depth);
  gauge("approvals_oldest_age_seconds", "How long the oldest approval request has waited").set(oldestSeconds);
}
