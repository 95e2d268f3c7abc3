import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { callableTools, callTool } from "../../../agents/direct-calls/call.ts";
import type { Agent } from "../../../agents/roster/roster.ts";
import { findTool, type Toolbox } from "../../../agents/toolbox/toolbox.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { describeOutcome, portableSchemaOf, type ToolOutcome } from "../../../core/tools/tool.ts";
import { createMcpHandler, Server } from "./sdk.bundle.ts";

const INSTRUCTIONS =
  "Dutyroom is an on-call assistant. These tools read its incidents, history and monitoring, and change nothing.";

/** Serves one request and keeps nothing, so that the next may go to any gateway. */
export function mcpHandler(
  runtime: Runtime,
  toolbox: Toolbox,
  agent: Agent,
  actor: Actor,
  left: AbortSignal,
): McpHttpHandler {
  const readTools = async () => (await callableTools(toolbox, agent)).filter(({ effect }) => effect === "read");

  function openServer(): Server {
    // The low-level server, since a tool's arguments are checked by its own schema, which need not come from zod.
    const server = new Server(
      { name: "dutyroom", version: "1" },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", async () => ({
      tools: (await readTools()).map((tool) => ({
        name: tool.name,
        description: tool.description,
        inputSchema: { ...portableSchemaOf(tool), type: "object" as const },
        annotations: { readOnlyHint: true },
      })),
    }));
    server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }) => {
      const tool = findTool(await readTools(), { name, args });
      if ("problem" in tool) return resultOf({ status: "refused", reason: runtime.redact(tool.problem) });
      const request = { agent: agent.name, actor, tool: name, args };
      return resultOf(await callTool(runtime, "mcp", request, left).catch(hidden));
    });
    return server;
  }

  /** The SDK would send the client a database error's text, with its statement. */
  function hidden(err: unknown): ToolOutcome {
    if (!left.aborted) runtime.log.error({ err }, "A tool call from an MCP client failed");
    return { status: "failed", reason: "Something went wrong in Dutyroom, and is in its log. Try again shortly." };
  }

  return createMcpHandler(openServer, { onerror: (err) => runtime.log.debug({ err }, "Refused an MCP request") });
}

const resultOf = (outcome: ToolOutcome) => ({
  content: [{ type: "text" as const, text: describeOutcome(outcome) }],
  isError: outcome.status !== "ok" && outcome.status !== "empty",
});
