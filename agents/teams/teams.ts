import type { Ability } from "../ability.ts";
import type { Parts } from "../crew.ts";
import { boardCommand } from "./board.ts";
import { delegateTool } from "./delegate.ts";
import { readEvidence } from "./read-evidence.ts";

export function openTeams(parts: Parts): Ability {
  return {
    tools: [readEvidence(parts.runtime)],
    toolsFor: (agent) => (agent.settings.members.length > 0 ? [delegateTool(parts, agent)] : []),
    commands: [boardCommand],
  };
}
