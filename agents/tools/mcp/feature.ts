import { didYouMean } from "../../../core/config/suggest.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import { examine, type Finding } from "../../../core/features/finding.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { describeError } from "../../../core/util/errors.ts";
import { matchesGlob } from "../../../core/util/glob.ts";
import type { Log } from "../../../core/util/log.ts";
import type { AgentContribution } from "../../contribution.ts";
import { estimateTokens } from "../../models/tokens.ts";
import type { RosterConfig } from "../../roster/config.ts";
import type { Agent } from "../../roster/roster.ts";
import { type McpConfig, mcpAgentKeys, mcpSections, type ServerSettings } from "./config.ts";
import { Connection } from "./connection.ts";
import { mayUse } from "./discovery.ts";
import { mayBeOfPlugin } from "./foreign-tool.ts";
import { McpServer } from "./server.ts";
import { fillVariables } from "./variables.ts";

export const mcpFeature = defineFeature({
  config: mcpSections,
  agentKeys: mcpAgentKeys,
  probe: { subject: "mcp", run: examineMcp },
  open,
});

function open(
  runtime: Runtime,
  config: McpConfig & RosterConfig,
  { plugins }: { plugins: { all: { servers: McpServer[] }[] } },
): AgentContribution {
  const own = enabledServers(runtime, config);
  const servers = () => [...own, ...plugins.all.flatMap((plugin) => plugin.servers)];
  const warnings = new Map<string, string>();
  reportUnknownServers(runtime.log, config);

  async function toolsFor(agent: Agent): Promise<Tool[]> {
    const { disabled_mcp_servers: disabled, max_mcp_tool_tokens: cap, tools: globs } = agent.settings;
    const usable = servers().filter(({ id }) => !disabled.includes(id) && mayUse(agent, id));
    const all = (await Promise.all(usable.map((server) => server.tools()))).flat();
    const wanted = all.filter(({ name }) => globs.some((glob) => matchesGlob(glob, name)));
    const kept = wanted.filter((tool) => tokensOf(tool) <= cap);
    const leftOut = wanted.flatMap((tool) => (kept.includes(tool) ? [] : tool.name)).join(", ");
    if (leftOut && warnings.get(agent.name) !== leftOut) {
      runtime.log.warn(
        `These MCP tools each take more than the ${cap} tokens that the agent ${agent.name} has for them, and are left out: ` +
          `${leftOut}. Raise its max_mcp_tool_tokens.`,
      );
    }
    warnings.set(agent.name, leftOut);
    return kept;
  }

  return { toolsFor, stop: () => Promise.all(servers().map((server) => server.stop())) };
}

function enabledServers(runtime: Runtime, config: McpConfig): McpServer[] {
  return Object.entries(config.mcp_servers).flatMap(([id, settings]) => {
    if (config.disabled_mcp_servers.includes(id)) return [];
    try {
      if (Object.hasOwn(config.apis, id)) throw new Error(`[apis.${id}] has the same name. Rename one of them.`);
      const [env, headers] = [fillVariables(settings.env, runtime), fillVariables(settings.headers, runtime)];
      return new McpServer(runtime, id, { ...settings, env, headers });
    } catch (error) {
      runtime.log.error(`[mcp_servers.${id}] is disabled: ${describeError(error)}`);
      return [];
    }
  });
}

function reportUnknownServers(log: Log, config: McpConfig & RosterConfig): void {
  const ids = Object.keys(config.mcp_servers);
  const named = [config, ...Object.values(config.agents)].flatMap((table) => table.disabled_mcp_servers);
  for (const id of new Set(named)) {
    if (!ids.includes(id) && !mayBeOfPlugin(`${id}__`))
      log.warn(`disabled_mcp_servers names no server "${id}".${didYouMean(id, ids)}`);
  }
}

const tokensOf = (tool: Tool) => estimateTokens(JSON.stringify([tool.name, tool.description, tool.jsonSchema]));

function examineMcp({ mcp_servers, disabled_mcp_servers }: McpConfig, redactor: Redactor): Promise<Finding[]> {
  const enabled = Object.entries(mcp_servers).filter(([id]) => !disabled_mcp_servers.includes(id));
  const findings = enabled.map(([id, settings]) => {
    const keys = settings.url ? "url and headers" : "command, args and env";
    const remedy = `Check ${keys} under [mcp_servers.${id}], or add it to disabled_mcp_servers.`;
    return examine(`MCP server ${id}`, () => countTools(settings, redactor), remedy);
  });
  return Promise.all(findings);
}

async function countTools(settings: ServerSettings, redactor: Redactor): Promise<string> {
  const [env, headers] = [fillVariables(settings.env, redactor), fillVariables(settings.headers, redactor)];
  const connection = new Connection({ ...settings, env, headers }, redactor.redact, { toolsChanged() {}, lost() {} });
  const tools = await connection.listTools().finally(() => connection.close());
  return `tools: ${tools.length}`;
}
