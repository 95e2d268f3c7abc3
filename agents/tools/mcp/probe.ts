import { examine, type Finding } from "../../../core/features/finding.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import type { McpConfig, ServerSettings } from "./config.ts";
import { Connection } from "./connection.ts";
import { fillVariables } from "./variables.ts";

export function examineMcp({ mcp_servers, disabled_mcp_servers }: McpConfig, redactor: Redactor): Promise<Finding[]> {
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
