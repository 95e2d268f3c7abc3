import type { Parts } from "../agents.ts";
import type { Ability } from "../contribution.ts";
import { readEvidence } from "../evidence/tool.ts";
import { boardCommand } from "./board.ts";
import { delegateTool } from "./delegate.ts";

export function openTeams(parts: Parts): Ability {
  return {
    tools: [readEvidence(parts.runtime)],
    toolsFor: (agent) => (agent.settings.members.length > 0 ? [delegateTool(parts, agent)] : []),
    commands: [boardCommand],
  };
}
