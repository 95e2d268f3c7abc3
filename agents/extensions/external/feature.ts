import { defineFeature } from "../../../core/features/feature.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { AgentContribution } from "../../contribution.ts";
import type { RosterConfig } from "../../roster/config.ts";
import type { Roster } from "../../roster/roster.ts";
import type { Toolbox } from "../../toolbox/toolbox.ts";
import { externalAgentKeys } from "./config.ts";
import { Pool } from "./pool.ts";
import { serveExternal } from "./serve.ts";

export const externalAgentsFeature = defineFeature({ agentKeys: externalAgentKeys, open });

function open(
  runtime: Runtime,
  { instructions }: RosterConfig,
  { roster, toolbox }: { roster: Roster; toolbox: Toolbox },
): AgentContribution {
  const pool = new Pool(runtime, roster.agents);
  return {
    hooks: {
      answerInstead(run, hooks, openRun) {
        const { acp } = run.agent.settings;
        // An external agent cannot be kept from its tools, so a front end's housekeeping goes to an ordinary model.
        if (!acp || run.toolTerms.none) return undefined;
        return serveExternal(run, { acp, pool, toolbox, hooks, instructions }, openRun);
      },
    },
    jobs: pool.jobs,
    stop: () => pool.stop(),
  };
}
