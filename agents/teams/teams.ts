import type { Ability } from "../ability.ts";
import type { Parts } from "../crew.ts";
import { boardCommand } from "./board.ts";
import { delegateTool } from "./delegate.ts";
import { isInTeam } from "./members.ts";
import { readEvidence } from "./read-evidence.ts";

export function openTeams(parts: Parts): Ability {
  const reading = readEvidence(parts.runtime);
  return {
    toolsFor(agent) {
      const { name, basedOn, settings } = agent;
      if (settings.members.length > 0) return [delegateTool(parts, agent), reading];
      return basedOn || isInTeam(parts.config, name, settings) ? [reading] : [];
    },
    commands: [boardCommand],
  };
}
