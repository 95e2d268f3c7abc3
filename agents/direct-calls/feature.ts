import { z } from "zod";
import { defineFeature } from "../../core/features/feature.ts";
import { listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { jsonObject, outcomeSchema } from "../../core/http/schemas.ts";
import { whenClosed } from "../../core/http/sse.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { jsonSchemaOf } from "../../core/tools/tool.ts";
import { Refusal } from "../../core/util/errors.ts";
import { DEFAULT_AGENT } from "../roster/config.ts";
import type { Roster } from "../roster/roster.ts";
import { findTool, type Toolbox } from "../toolbox/toolbox.ts";
import { agentNamed, callableTools, callTool } from "./call.ts";

const { forViewers } = routesAbout("Agents and tools");
const agentName = z.string().default(DEFAULT_AGENT).describe("Whose tools and policies apply");

const agentSchema = z
  .object({
    name: z.string(),
    isDefault: z.boolean(),
    models: z.array(z.object({ profile: z.string(), model: z.string() })).describe("In the order tried"),
    tools: z.array(z.string()).describe("Names or globs"),
    maxSteps: z.int(),
  })
  .meta({ id: "Agent" });

const toolSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    effect: z.enum(["read", "write"]),
    runOn: z.string().optional(),
    parameters: jsonObject.describe("A JSON Schema"),
  })
  .meta({ id: "Tool" });

function toolRoutes(server: Server, runtime: Runtime, roster: Roster, toolbox: Toolbox): void {
  server.get("/api/agents", forViewers("List the agents", { response: { 200: listOf(agentSchema) } }), async () =>
    whole(
      [...roster.agents.values()].map(({ name, models, settings }) => ({
        name,
        isDefault: name === DEFAULT_AGENT,
        models: models.map(({ profile, modelId }) => ({ profile, model: modelId })),
        tools: settings.tools,
        maxSteps: settings.max_steps,
      })),
    ),
  );

  server.get(
    "/api/tools",
    forViewers("List an agent's tools", {
      querystring: z.object({ agent: agentName }),
      response: { 200: listOf(toolSchema) },
    }),
    async ({ query }) => {
      const tools = await callableTools(toolbox, agentNamed(roster, query.agent));
      return whole(tools.map((tool) => ({ ...tool, parameters: jsonSchemaOf(tool) })));
    },
  );

  server.post(
    "/api/tools/:name/call",
    forViewers("Call a tool with no model", {
      description: "It passes the guard like any call. One that needs approval has the status `waiting`.",
      params: z.object({ name: z.string() }),
      body: z.strictObject({ agent: agentName, args: jsonObject.default({}) }),
      response: { 200: outcomeSchema },
    }),
    async ({ params: { name }, body: { agent, args }, actor }, reply) => {
      const tools = await callableTools(toolbox, agentNamed(roster, agent));
      const tool = findTool(tools, { name, args });
      if (!("problem" in tool)) {
        return callTool(runtime, "playground", { agent, actor, tool: name, args }, whenClosed(reply));
      }
      const exists = tools.some((known) => known.name === name);
      throw new Refusal(exists ? 400 : 404, exists ? "invalid_arguments" : "no_such_tool", tool.problem);
    },
  );
}

/** Listing the agents and their tools, and calling one with no model. */
export const directCallsFeature = defineFeature({
  open: (runtime, _config: unknown, { roster, toolbox }: { roster: Roster; toolbox: Toolbox }) => ({
    routes: (server) => toolRoutes(server, runtime, roster, toolbox),
  }),
});
