import { z } from "zod";
import { type ConfigOf, text } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { oncePer } from "../../core/util/collections.ts";
import type { AgentContribution } from "../contribution.ts";
import { checkProfilesIn, type RosterConfig } from "../roster/config.ts";
import type { FindAgent, Roster } from "../roster/roster.ts";
import type { Providers } from "../run/providers.ts";
import type { Run } from "../run/run.ts";
import { compactCommand, compactOnRequest, modelCommand } from "./commands.ts";
import { Prompt } from "./prompt.ts";

const SHARE = "must be a share of the context window from 0.1 to 1, such as 0.8";

/** Keys of an `[agents.*]` table. */
const contextAgentKeys = {
  compactor_profile: text.optional().describe("Summarises old history; default: the agent's own model"),
  auto_compact_threshold: z
    .number()
    .min(0.1, SHARE)
    .max(1, SHARE)
    .default(0.8)
    .describe("The share of the model's context window at which history is compacted"),
};

declare module "../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof contextAgentKeys> {}
}

/** Decides what the model is shown, and which model that is. */
export const contextFeature = defineFeature({
  agentKeys: contextAgentKeys,
  checkConfig: (config: RosterConfig, check) => checkProfilesIn(config, check, "compactor_profile"),
  helpGroup: "agent",
  open,
});

interface Needs {
  roster: Roster;
  findAgent: FindAgent;
  providers: Providers;
}

function open(runtime: Runtime, _config: unknown, { roster, findAgent, providers }: Needs): AgentContribution {
  const promptOf = oncePer((run: Run) => new Prompt(run, providers));
  return {
    commands: [modelCommand(roster, providers), compactCommand],
    hooks: {
      async takeInput(claim) {
        const { input } = claim.entry;
        if (input.kind !== "compact") return undefined;
        await compactOnRequest(runtime, providers, await findAgent(input.agent), claim, input);
        return true;
      },
      beforeModel: (run, request, model, overflowed) => promptOf(run).fit(request, model, overflowed),
      async afterModel(run, reply) {
        if (reply.refusedAuthor) await promptOf(run).dropSignaturesOf(reply.refusedAuthor);
        return reply;
      },
    },
  };
}
