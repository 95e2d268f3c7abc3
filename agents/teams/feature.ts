import { sql } from "drizzle-orm";
import { z } from "zod";
import type { ConfigOf } from "../../core/config/fields.ts";
import type { Db } from "../../core/db/store.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { oncePer } from "../../core/util/collections.ts";
import { inLanguage } from "../../core/util/language.ts";
import type { AgentContribution } from "../contribution.ts";
import type { GuardConfig } from "../guard/config.ts";
import { refused } from "../guard/outcomes.ts";
import { policiesOf, type RuleOn } from "../guard/policy.ts";
import { DELEGATE } from "../roster/members.ts";
import type { Agent, Roster } from "../roster/roster.ts";
import type { RunHooks } from "../run/hooks.ts";
import type { Objection, ToolStage } from "../toolbox/call.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { boardCommand } from "./board.ts";
import { delegateTool } from "./delegate.ts";
import { dismissTeam, takeReport } from "./progress.ts";
import { boardRoutes } from "./routes.ts";
import { teamTasks } from "./tables.ts";
import { isDelegated, taskBehind } from "./tasks.ts";
import { waitForTeam } from "./wait.ts";

const teamAgentKeys = {
  max_tasks: z.int().min(1).max(50).default(8).describe("Tasks that one run may delegate"),
  max_depth: z.int().min(1).max(4).default(2).describe("Levels of delegation beneath this agent"),
};

declare module "../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof teamAgentKeys> {}
}

export const teamsFeature = defineFeature({
  agentKeys: teamAgentKeys,
  retention: {
    sweep: { messages: [byAge("conversations", teamTasks.endedAt, isAtRest(teamTasks.homeId))] },
    busySessions: sql`select home_id from team_tasks where state in ('waiting', 'running')`,
    sessionHolders: [teamTasks.homeId],
  },
  helpGroup: "agent",
  open,
});

const hasTeam = (agent: Agent) => agent.settings.members.length > 0;

const hooks: RunHooks = {
  beforeStep: (run) => (hasTeam(run.agent) ? waitForTeam(run) : undefined),
  async beforeEnd(tx, claim, input, conclusion, agent) {
    // The config may have lost the members while the run was parked.
    if (!agent || hasTeam(agent) || claim.session.parked) await dismissTeam(tx, claim.entry.runId);
    if (!isDelegated(input)) return conclusion;
    await takeReport(tx, claim, conclusion.reason, conclusion.text(inLanguage("en")));
    return { ...conclusion, isSilent: true };
  },
};

function open(
  runtime: Runtime,
  config: GuardConfig,
  { roster, toolbox }: { roster: Roster; toolbox: Toolbox },
): AgentContribution {
  const ruleOn = policiesOf(runtime.db, config, toolbox);
  return {
    commands: [boardCommand],
    routes: (server) => boardRoutes(server, runtime),
    toolsFor: oncePer((agent: Agent) => (hasTeam(agent) ? [delegateTool(runtime, roster.agents, agent)] : [])),
    toolNames: [DELEGATE],
    stages: { askersRights: withinAskersRights(runtime.db, roster.agents, ruleOn) },
    objection: policiesObjection(runtime.db, roster.agents, ruleOn),
    hooks,
  };
}

/** A member's call is also ruled on as if each agent above it had made it, so delegating gets round no policy or mode. */
const withinAskersRights =
  (db: Db, agents: Roster["agents"], ruleOn: RuleOn): ToolStage =>
  async (call, next) => {
    let { concern } = call;
    for (const name of (await taskBehind(db, call.session))?.askers ?? []) {
      const agent = agents.get(name);
      if (!agent) return refused(`The agent ${name}, which delegated this, is no longer configured.`);
      const ruling = await ruleOn({ ...call, agent });
      if (ruling.decision === "deny") return refused(ruling.reason);
      if (ruling.decision === "ask" && (await ruleOn(call)).decision === "allow")
        concern ??= `${call.agent.name} is working for ${name}, which needs approval for this.`;
    }
    return next({ ...call, concern });
  };

/** For a call that a tool makes by itself, where nobody can be asked. */
const policiesObjection =
  (db: Db, agents: Roster["agents"], ruleOn: RuleOn): Objection =>
  async (call) => {
    for (const name of [call.agent.name, ...((await taskBehind(db, call.session))?.askers ?? [])]) {
      const ruling = await ruleOn({ ...call, agent: agents.get(name) ?? call.agent });
      if (ruling.decision === "deny") return ruling.reason;
      if (ruling.decision === "ask") return "It needs approval, so call it by itself.";
    }
    return undefined;
  };
