import { DEFAULT_AGENT } from "../../../agents/roster/config.ts";
import type { Agent, Roster } from "../../../agents/roster/roster.ts";
import { Refusal } from "../../../core/util/errors.ts";

const TOOL_FREE = ":no-tools";

export const isExternal = ({ settings }: Agent): boolean => settings.acp !== undefined;

export const modelNames = ({ agents }: Roster): string[] =>
  [...agents.keys()].flatMap((name) => [name, name + TOOL_FREE]);

/** An external agent's tools cannot be taken away, so an agent of our own stands in for its tool-free variant. */
export function findModel(roster: Roster, model: string): { agent: Agent; toolFree: boolean } {
  const { agents } = roster;
  const toolFree = model.endsWith(TOOL_FREE);
  const named = agents.get(toolFree ? model.slice(0, -TOOL_FREE.length) : model);
  const candidates = named && toolFree ? [named, agents.get(DEFAULT_AGENT), ...agents.values()] : [named];
  const agent = candidates.find((one) => one && !(toolFree && isExternal(one)));
  if (agent) return { agent, toolFree };
  const remedy = `Choose one of: ${modelNames(roster).join(", ")}.`;
  throw new Refusal(404, "model_not_found", `There is no model named ${model}. ${remedy}`);
}
