import type { References } from "../../core/config/references.ts";
import type { AgentSettings, AgentsConfig } from "./config.ts";
import { TEMPLATE_NAMES, templateNamed } from "./templates.ts";

export const DELEGATE = "delegate";
export const READ_EVIDENCE = "read_evidence";

type Agents = Pick<AgentsConfig, "agents">;

/** Every agent that may be handed a task by another. */
const memberNames = ({ agents }: Agents): string[] =>
  Object.values(agents).flatMap(({ members, stand_in }) => [...members, ...(stand_in ? [stand_in] : [])]);

/** The templates that are agents because a team names them. */
export const templatesInUse = (config: Agents): string[] => memberNames(config).filter(templateNamed);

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

export function checkTeamReferences(config: AgentsConfig, agents: string[], check: References): void {
  for (const [id, agent] of Object.entries(config.agents)) {
    for (const key of ["members", "stand_in"] as const) {
      check.table(["agents", id, key], agent[key], "agents", [...agents, ...TEMPLATE_NAMES]);
    }
    check.table(["agents", id, "triage_profile"], agent.triage_profile, "profiles", Object.keys(config.profiles));
  }
}
