import type { Command } from "../core/commands/command.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import type { Tool } from "../core/tools/tool.ts";
import { briefOnIncident } from "./context/aside.ts";
import { type Context, openContext } from "./context/feature.ts";
import type { Ability } from "./contribution.ts";
import { Pool } from "./extensions/external/pool.ts";
import { type Hooks, openHooks } from "./extensions/hooks/feature.ts";
import { openPlugins } from "./extensions/plugins/feature.ts";
import { PluginsInForce } from "./extensions/plugins/in-force.ts";
import { openAdvisor } from "./guard/advisor.ts";
import { openGuard } from "./guard/feature.ts";
import { checkToolNames } from "./guard/names.ts";
import { toolBreakers } from "./limits/tool-breakers.ts";
import { openRecall } from "./memory/recall/feature.ts";
import { openSkills } from "./memory/skills/feature.ts";
import type { AgentsConfig } from "./roster/config.ts";
import { DELEGATE } from "./roster/members.ts";
import { buildRoster, type Roster } from "./roster/roster.ts";
import { answerCommand, askUser } from "./steering/questions.ts";
import { steerCommand } from "./steering/steer.ts";
import { openTeams } from "./teams/feature.ts";
import { policiesObjection, withinAskersRights } from "./teams/rights.ts";
import { auditCalls } from "./toolbox/audit-calls.ts";
import { Toolbox } from "./toolbox/toolbox.ts";
import { openMcp } from "./tools/mcp/feature.ts";
import { openApis } from "./tools/openapi/feature.ts";
import { operatorTool } from "./tools/operator/operator.ts";
import { openSandbox, sandboxToolNames } from "./tools/sandbox/feature.ts";
import { webTools } from "./tools/web/feature.ts";
import { cost } from "./usage/cost-command.ts";

/** What each of the agents' features is built from. */
export interface Parts extends Roster {
  runtime: Runtime;
  config: AgentsConfig;
  dataDir: string;
  configFiles: string[];
  plugins: PluginsInForce;
  everyTool: Toolbox["everyTool"];
}

/** The agents with everything that attaches to their loop. Assembling it starts nothing, so a gateway has one too. */
export interface Crew extends Parts {
  toolbox: Toolbox;
  context: Context;
  hooks: Hooks;
  abilities: Ability[];
  external: Pool;
  commands: Command[];
  /** Starts what a gateway does in the background. */
  startGatewayJobs(): void;
  /** Starts what a worker does beside its sessions. A `visiting` one takes only its own. The returned function stops it. */
  startWorkerJobs(visiting: boolean): () => Promise<void>;
}

export function assembleCrew(
  runtime: Runtime,
  config: AgentsConfig,
  places: Pick<Parts, "dataDir" | "configFiles">,
  opsTools: Tool[],
): Crew {
  const roster = buildRoster(config);
  const plugins = new PluginsInForce({ runtime, config, ...places }, roster);
  const parts: Parts = {
    runtime,
    config,
    ...places,
    ...roster,
    plugins,
    everyTool: (agent) => toolbox.everyTool(agent),
  };
  const context = openContext(parts);
  const hooks = openHooks(parts);
  const mcp = openMcp(parts);
  const external = new Pool(parts);
  const guard = openGuard(parts, { advisor: openAdvisor(parts), onPermissionRequest: hooks.permissionRequest });
  const abilities = [openRecall, openSkills, openTeams, openPlugins].map((open) => open(parts));
  abilities.push({ briefing: ({ session }) => briefOnIncident(runtime.db, session) });

  const operatorTools = Object.entries(config.tools).map(([id, tool]) => operatorTool(id, tool));
  const builtIn = [
    ...opsTools,
    ...context.tools,
    askUser,
    ...webTools(parts),
    ...abilities.flatMap(({ tools = [] }) => tools),
  ];
  checkToolNames(parts, [...operatorTools, ...builtIn], [...sandboxToolNames(parts), DELEGATE]);
  const toolbox = new Toolbox(
    runtime,
    // A team's own tool keeps its name, even if a later release adds a built-in one with the same.
    [
      () => [...operatorTools, ...builtIn],
      ...abilities.flatMap(({ toolsFor }) => toolsFor ?? []),
      openSandbox(parts),
      openApis(parts),
      mcp.tools,
    ],
    [
      context.keepLargeResults,
      auditCalls(runtime),
      hooks.aroundTools,
      withinAskersRights(parts),
      guard.decide,
      toolBreakers(parts),
      guard.place,
    ],
    policiesObjection(parts),
  );

  return {
    ...parts,
    toolbox,
    context,
    hooks,
    abilities,
    external,
    commands: [
      steerCommand,
      answerCommand,
      ...guard.commands,
      ...context.commands,
      cost(parts),
      ...abilities.flatMap(({ commands = [] }) => commands),
    ],
    startGatewayJobs() {
      for (const part of [guard, ...abilities]) part.startGatewayJobs?.();
    },
    startWorkerJobs(visiting) {
      plugins.follow();
      const stopJobs = guard.startWorkerJobs(toolbox, visiting);
      const stopExternal = external.start();
      return () => stopJobs().finally(stopExternal).finally(mcp.stop);
    },
  };
}
