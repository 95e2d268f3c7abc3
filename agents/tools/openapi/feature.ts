import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { ConfigOf } from "../../../core/config/fields.ts";
import { isTable, type Table } from "../../../core/config/table.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { decodeDocument } from "../../../core/util/decode.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Log } from "../../../core/util/log.ts";
import type { Agent } from "../../roster/roster.ts";
import type { ToolContribution } from "../../toolbox/contribution.ts";
import { Discovery, mayUse } from "../mcp/discovery.ts";
import { fillVariables } from "../mcp/variables.ts";
import { type ApiSettings, openApiSections } from "./config.ts";
import { describeStatus, send } from "./http.ts";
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

const MAX_DOCUMENT_MB = 20;

async function readDocument(api: ApiSettings): Promise<Table> {
  return parseDocument(await (api.document_file ? readFile(api.document_file) : fetchDocument(api)));
}

async function fetchDocument({ document_url: url = "", base_url, headers, timeout }: ApiSettings): Promise<Buffer> {
  const isSameOrigin = new URL(url).origin === new URL(base_url).origin;
  const init = { headers: isSameOrigin ? headers : {}, signal: AbortSignal.timeout(timeout) };
  const { status, body, truncated } = await send(url, init, MAX_DOCUMENT_MB * 2 ** 20);
  if (status !== 200) throw new Error(`document_url answered ${describeStatus(status)}`);
  if (truncated) throw new Error(`the document is larger than ${MAX_DOCUMENT_MB} MB`);
  return body;
}

async function parseText(text: string): Promise<unknown> {
  try {
    // YAML reads JSON too, but many times slower.
    return JSON.parse(text);
  } catch {
    const { parse } = await import("yaml");
    return parse(text, { merge: true, logLevel: "error" });
  }
}

async function parseDocument(bytes: Buffer): Promise<Table> {
  const text = decodeDocument(bytes, "the document");
  if (/^\s*</.test(text)) throw new Error("the document is a web page; use the JSON or YAML that the page loads");
  const document = await parseText(text).catch((cause) => {
    throw new Error("the document is neither valid JSON nor valid YAML", { cause });
  });
  if (!isTable(document) || !/^[23](\.|$)/.test(String(document.openapi ?? document.swagger))) {
    throw new Error('the document is not OpenAPI 3 or Swagger 2.0: it has no such "openapi" or "swagger" version');
  }
  if (!isTable(document.paths)) throw new Error('the document has no "paths"');
  return document;
}
