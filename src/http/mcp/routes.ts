import { z } from "zod";
import { DEFAULT_AGENT } from "../../../agents/roster/config.ts";
import { answerIn, viewer } from "../../../core/http/routes.ts";
import { whenClosed } from "../../../core/http/sse.ts";
import type { Routes } from "../api.ts";
import { agentNamed } from "../call-tool.ts";
import { checkOrigin } from "../origin.ts";

const schema = {
  summary: "MCP over Streamable HTTP: the read tools",
  description: "It keeps no session, so GET and DELETE are answered with 405.",
  tags: ["MCP"],
  querystring: z.object({ agent: z.string().default(DEFAULT_AGENT).describe("Whose tools and policies apply") }),
  response: answerIn("application/json"),
};

export const mcpRoutes: Routes = async (server, services) => {
  server.route({
    method: ["POST", "GET", "DELETE"],
    url: "/mcp",
    config: viewer,
    schema,
    async handler({ method, headers, query, body, actor }, reply) {
      checkOrigin(headers.origin, services.config.server.public_url);
      const agent = agentNamed(services.roster, query.agent);
      const signal = whenClosed(reply);
      const { mcpHandler } = await import("./server.ts");
      const handler = mcpHandler(services, agent, actor, signal);
      signal.addEventListener("abort", () => void handler.close());
      const passed = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
      const request = new Request("http://localhost/mcp", { method, headers: passed, signal });
      return reply.send(await handler.fetch(request, { parsedBody: body }));
    },
  });
};
