import { z } from "zod";
import { type ConfigOf, duration, filePath, httpUrl, secret, tablesOf, text } from "../../../core/config/fields.ts";

const withoutOwnVariables = z
  .string()
  .refine((value) => !/\$\{DUTYROOM_/i.test(value), "Dutyroom's own variables are never passed on; use another");

export const headerTable = z
  .record(z.string().regex(/^[\w-]+$/, "is not a header name"), secret(withoutOwnVariables))
  .default({})
  .describe("Sent with every request, and masked everywhere; may name variables");

export const startupWait = duration.prefault("5s").describe("How long the first question waits for the tool list");

export const serverSchema = z
  .strictObject({
    command: text.optional().describe("The program of a stdio server; no shell reads it"),
    args: z.array(z.string()).default([]).describe("The program's arguments"),
    env: z.record(text, withoutOwnVariables).default({}).describe("Variables for the program; may name variables"),
    cwd: filePath.optional().describe("The folder to run in"),
    url: httpUrl.optional().describe("The address of a remote server"),
    headers: headerTable,
    transport: z.enum(["stdio", "http", "sse"]).optional().describe("Default: stdio for command, http for url"),
    read_tools: z.array(text).default([]).describe("Names or globs of the server's tools that change nothing"),
    timeout: duration.prefault("60s").describe("When a call is cancelled"),
    idle_timeout: duration.prefault("10m").describe("When an unused server is stopped"),
    startup_wait: startupWait,
    run_on: z
      .never("is not supported for MCP servers. Run the server on that machine and give its url.")
      .optional()
      .describe("Not supported"),
  })
  .superRefine((server, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    const isLocal = server.command !== undefined;
    if (isLocal === (server.url !== undefined)) return refuse("command", "set either command or url");
    const needsOther = `needs ${isLocal ? "url, not command" : "command, not url"}`;
    if (server.transport && isLocal !== (server.transport === "stdio")) refuse("transport", needsOther);
    for (const key of isLocal ? (["headers"] as const) : (["args", "env", "cwd"] as const)) {
      if (Object.keys(server[key] ?? {}).length > 0) refuse(key, needsOther);
    }
  });

export type ServerSettings = z.output<typeof serverSchema>;

export const mcpSections = {
  mcp_servers: tablesOf(serverSchema),
  disabled_mcp_servers: z.array(text).default([]).describe("MCP servers that no agent uses"),
};

/** An API may not have the name of a server. */
export type McpConfig = ConfigOf<typeof mcpSections> & { apis: object };

/** Keys of an `[agents.*]` table. */
export const mcpAgentKeys = {
  disabled_mcp_servers: z.array(text).default([]).describe("MCP servers that this agent does not use"),
};

declare module "../../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof mcpAgentKeys> {}
}
