import { z } from "zod";
import { agentNamed } from "../../../agents/direct-calls/call.ts";
import { DEFAULT_AGENT } from "../../../agents/roster/config.ts";
import type { Roster } from "../../../agents/roster/roster.ts";
import type { Toolbox } from "../../../agents/toolbox/toolbox.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import { answerIn, routesAbout, type Server } from "../../../core/http/routes.ts";
import { whenClosed } from "../../../core/http/sse.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { checkOrigin } from "../origin.ts";

const { forViewers } = routesAbout("MCP");

const route = forViewers("MCP over Streamable HTTP: the read tools", {
  description: "It keeps no session, so GET and DELETE are answered with 405.",
  querystring: z.object({ agent: z.string().default(DEFAULT_AGENT).describe("Whose tools and policies apply") }),
  response: answerIn("application/json"),
});

interface Needs {
  roster: Roster;
  toolbox: Toolbox;
  publicUrl?: string;
}

export const mcpServerFeature = defineFeature({
  open: (runtime, _config: unknown, needs: Needs) => ({ routes: (server) => mcpRoutes(server, runtime, needs) }),
});

function mcpRoutes(server: Server, runtime: Runtime, { roster, toolbox, publicUrl }: Needs): void {
  server.route({
    method: ["POST", "GET", "DELETE"],
    url: "/mcp",
    ...route,
    async handler({ method, headers, query, body, actor }, reply) {
      checkOrigin(headers.origin, publicUrl);
      const agent = agentNamed(roster, query.agent);
      const signal = whenClosed(reply);
      const { mcpHandler } = await import("./server.ts");
      const handler = mcpHandler(runtime, toolbox, agent, actor, signal);
      signal.addEventListener("abort", () => void handler.close());
      const passed = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
      const request = new Request("http://localhost/mcp", { method, headers: passed, signal });
      return reply.send(await handler.fetch(request, { parsedBody: body }));
    },
  });
}
