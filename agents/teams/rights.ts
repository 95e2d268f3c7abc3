import type { Db } from "../../core/db/store.ts";
import { refused } from "../guard/outcomes.ts";
import type { RuleOn } from "../guard/policy.ts";
import type { Roster } from "../roster/roster.ts";
import type { Objection, ToolStage } from "../toolbox/call.ts";
import { taskBehind } from "./tasks.ts";

/** A member's call is also ruled on as if each agent above it had made it, so delegating gets round no policy or mode. */
export const withinAskersRights =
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
export const policiesObjection =
  (db: Db, agents: Roster["agents"], ruleOn: RuleOn): Objection =>
  async (call) => {
    for (const name of [call.agent.name, ...((await taskBehind(db, call.session))?.askers ?? [])]) {
      const ruling = await ruleOn({ ...call, agent: agents.get(name) ?? call.agent });
      if (ruling.decision === "deny") return ruling.reason;
      if (ruling.decision === "ask") return "It needs approval, so call it by itself.";
    }
    return undefined;
  };
