import { readsAsText } from "../../../core/files/content.ts";
import { MARGIN_BYTES, readableStart } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { faultOfStatus, type Tool, type ToolOutcome } from "../../../core/tools/tool.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { describeError } from "../../../core/util/errors.ts";
import { clip, type Excerpt } from "../../../core/util/text.ts";
import { LONGEST_DESCRIPTION, parametersFrom, toolName } from "../mcp/foreign-tool.ts";
import type { ApiSettings } from "./config.ts";
import { describeStatus, type Reply, send } from "./http.ts";
import type { Operation } from "./operations.ts";
import { buildRequest } from "./request.ts";

const MAX_RESPONSE_KB = 256;
const LONGEST_ERROR = 2000;
/** The server behind the proxy may still have acted. */
const PROXY_GAVE_UP = [502, 504];

export async function operationTool(id: string, api: ApiSettings, operation: Operation): Promise<Tool> {
  const { method } = operation;
  const effect = method === "GET" ? "read" : "write";
  const { parameters, jsonSchema } = await parametersFrom({
    properties: Object.fromEntries(operation.parameters.map(({ argument, schema }) => [argument, schema])),
    required: operation.parameters.flatMap(({ argument, required }) => (required ? argument : [])),
    additionalProperties: false,
  });
  return {
    name: toolName(id, operation.name),
    description: clip(operation.description, LONGEST_DESCRIPTION),
    effect,
    target: [method, api.base_url, operation.path],
    timeoutMs: api.timeout,
    jsonSchema,
    // Checked here too, so that nobody is asked to approve a request that cannot be sent.
    parameters: parameters.superRefine((args, context) => {
      try {
        buildRequest(operation, args);
      } catch (error) {
        context.addIssue(describeError(error));
      }
    }),
    async run(args, { signal, redact }) {
      const { target, body, headers: own } = buildRequest(operation, args);
      const headers = new Headers({ accept: "application/json, */*;q=0.5", ...own });
      for (const [name, value] of Object.entries(api.headers)) headers.set(name, value);
      const url = api.base_url + target;
      const query = [method, url, body].filter(Boolean).join(" ");
      try {
        const reply = await send(url, { method, headers, body, signal }, MAX_RESPONSE_KB * 1024 + MARGIN_BYTES);
        return outcomeOf(reply, query, effect, redact);
      } catch (error) {
        signal.throwIfAborted();
        const reason = `${method} ${url} failed: ${describeError(error)}.`;
        return { status: effect === "write" ? "unknown" : "failed", reason };
      }
    },
  };
}

/** Undefined for bytes that are not text. */
function textOf({ body, type, truncated }: Reply, redact: Redactor["redact"]): Excerpt | undefined {
  const text = decodeText(body, /charset="?([\w-]+)/i.exec(type)?.[1]);
  if (!readsAsText(text)) return undefined;
  return readableStart({ text, omittedBytes: Number(truncated) }, redact, MAX_RESPONSE_KB * 1024);
}

function outcomeOf(reply: Reply, query: string, effect: Tool["effect"], redact: Redactor["redact"]): ToolOutcome {
  const read = textOf(reply, redact);
  const text = read?.text.trim();
  const withStatus = (body = "") => `${describeStatus(reply.status)}\n${body}`.trim();
  if (reply.status >= 300) {
    const reason = clip(withStatus(text), LONGEST_ERROR);
    if (effect === "write" && PROXY_GAVE_UP.includes(reply.status)) return { status: "unknown", reason };
    return { status: "failed", reason, fault: faultOfStatus(reply.status) };
  }
  if (effect === "read" && (text === "" || text === "[]")) return { status: "empty", searched: query };
  let partial: string | undefined;
  if (!read) partial = `The body (${reply.type || "no type"}) is not text, and is not shown.`;
  else if (read.omittedBytes > 0)
    partial = `Only the first ${MAX_RESPONSE_KB} KB were read. Narrow the request to see the rest.`;
  return { status: "ok", evidence: { text: withStatus(text), query, partial } };
}
