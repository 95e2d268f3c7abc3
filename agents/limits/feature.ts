import { defineFeature } from "../../core/features/feature.ts";
import { type Clock, formatDuration } from "../../core/util/clock.ts";
import type { AgentContribution } from "../contribution.ts";
import { Breaker } from "../models/breaker.ts";
import { type ToolStage, timed } from "../toolbox/call.ts";
import { type LimitsConfig, limitAgentKeys, limitSections } from "./config.ts";
import { limitReached, outOfTime } from "./limits.ts";

export const limitsFeature = defineFeature({
  config: limitSections,
  agentKeys: limitAgentKeys,
  open: ({ clock }, config: LimitsConfig): AgentContribution => ({
    stages: { breakers: toolBreakers(clock, config) },
    hooks: {
      afterLoad: (run) => run.endAfter(run.agent.settings.max_run_time, outOfTime(run.agent)),
      limitReached: (run) => limitReached(config.limits, run),
    },
  }),
});

/** Gives a tool its configured timeout, and rests one that keeps failing by its own fault. */
function toolBreakers(clock: Clock, { limits }: LimitsConfig): ToolStage {
  const troubled = new Map<string, Breaker>();
  const rules = { failures: limits.tool_failures, restMs: limits.tool_rest };

  return async (call, next) => {
    // One tool may serve several sources, and a dead one must not take the others with it.
    const key = JSON.stringify([call.tool.name, call.args.source]);
    // An approval is spent by its one attempt, so that attempt is made.
    if (!call.approvalId && troubled.get(key)?.admits() === false) {
      const reason = `${call.tool.name} keeps failing, so it is rested for ${formatDuration(rules.restMs)}.`;
      return { status: "failed", reason, tryInstead: "Use another tool, or say that this could not be checked." };
    }
    const outcome = await next(timed(limits.tool_timeouts, call));
    if (outcome.status === "ok" || outcome.status === "empty") troubled.delete(key);
    if (outcome.status === "unknown" || (outcome.status === "failed" && !outcome.fault)) {
      const breaker = troubled.get(key) ?? new Breaker(clock, rules);
      troubled.set(key, breaker);
      breaker.failed();
    }
    return outcome;
  };
}
