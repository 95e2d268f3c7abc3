import { type AgentSettings, DEFAULT_AGENT, type RosterConfig } from "./config.ts";
import { templateNamed } from "./templates.ts";

export const DELEGATE = "delegate";
export const READ_EVIDENCE = "read_evidence";

type Agents = Pick<RosterConfig, "agents">;

/** Every agent that may be handed a task by another. */
const memberNames = ({ agents }: Agents): string[] =>
  Object.values(agents).flatMap(({ members, stand_in }) => [...members, ...(stand_in ? [stand_in] : [])]);

/** A template is an agent once a team names it. */
export const agentNames = (config: Agents): string[] => [
  ...new Set([DEFAULT_AGENT, ...Object.keys(config.agents), ...memberNames(config).filter(templateNamed)]),
];

const isInTeam = (config: Agents, name: string, { members }: AgentSettings): boolean =>
  members.length > 0 || memberNames(config).includes(name);

/** An agent's own table over its template, with the tools that its place in a team needs. */
export function inRole(config: Agents, name: string, own: AgentSettings): AgentSettings {
  const template = templateNamed(own.template ?? (memberNames(config).includes(name) ? name : ""));
  const tools = template && own.tools.join() === "*" ? template.tools : own.tools;
  return {
    ...own,
    description: own.description ?? template?.description,
    instructions: template ? `${template.instructions}\n\n${own.instructions}` : own.instructions,
    tools: isInTeam(config, name, own) ? [...tools, DELEGATE, READ_EVIDENCE] : tools,
  };
}
