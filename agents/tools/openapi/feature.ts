import { z } from "zod";
import type { ConfigOf } from "../../../core/config/fields.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Log } from "../../../core/util/log.ts";
import type { Agent } from "../../roster/roster.ts";
import type { ToolContribution } from "../../toolbox/contribution.ts";
import { Discovery, mayUse } from "../mcp/discovery.ts";
import { fillVariables } from "../mcp/variables.ts";
import type { ApiSettings } from "./config.ts";
import { openApiSections } from "./config.ts";
import { readDocument } from "./document.ts";
import { findOperation } from "./operations.ts";
import { operationTool } from "./tool.ts";

export const openApiFeature = defineFeature({ config: openApiSections, open });

function open(runtime: Runtime, config: ConfigOf<typeof openApiSections>): ToolContribution {
  const apis = Object.entries(config.apis).flatMap(([id, settings]) => {
    try {
      const api = { ...settings, headers: fillVariables(settings.headers, runtime) };
      const discovery = new Discovery(runtime, {
        table: `[apis.${id}]`,
        remedy: `Check its ${api.document_file ? "document_file" : "document_url"}.`,
        waitMs: api.startup_wait,
        load: () => loadTools(id, api, runtime.log),
      });
      return { id, discovery };
    } catch (error) {
      runtime.log.error(`[apis.${id}] is disabled: ${describeError(error)}`);
      return [];
    }
  });
  async function toolsFor(agent: Agent): Promise<Tool[]> {
    const usable = apis.filter(({ id }) => mayUse(agent, id));
    return (await Promise.all(usable.map(({ discovery }) => discovery.tools()))).flat();
  }
  return apis.length > 0 ? { toolsFor } : {};
}

async function loadTools(id: string, api: ApiSettings, log: Log): Promise<Tool[]> {
  const document = await readDocument(api);
  const tools: Tool[] = [];
  for (const chosen of api.operations) {
    try {
      const tool = await operationTool(id, api, findOperation(document, chosen, Object.keys(api.headers)));
      if (tools.some(({ name }) => name === tool.name)) throw new Error(`an earlier one is also named ${tool.name}`);
      tools.push(tool);
    } catch (error) {
      const reason = error instanceof z.ZodError ? z.prettifyError(error) : describeError(error);
      log.error(`[apis.${id}] operation "${chosen}" is left out: ${reason}`);
    }
  }
  return tools;
}
