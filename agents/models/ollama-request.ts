import type { ChatRequest, Message } from "ollama";
import { isTable, tableOf } from "../../core/config/table.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import { functionTools, keptOf } from "./chat-request.ts";
import type { Params } from "./families.ts";
import type { ModelRequest } from "./model.ts";
import { isAnyObject, outputLimitOf, paramsOf } from "./prepare.ts";
import type { Target } from "./protocol.ts";

/** The server has these two, and its SDK does not. */
type Body = ChatRequest & { truncate: boolean; shift: boolean };

/** Ollama's own API, since its OpenAI-compatible one cannot ask for a window and cuts a prompt to the server's. */
export function ollamaRequest(target: Target, request: ModelRequest): Body {
  const { format } = request;
  const { fields, options } = ollamaParams(paramsOf(target, request));
  return {
    model: target.modelId,
    // So that a prompt which does not fit is refused, and compacted by us, and does not silently lose its start.
    truncate: false,
    shift: false,
    ...fields,
    options: {
      num_ctx: target.contextWindow,
      num_predict: outputLimitOf(target, request),
      stop: request.sampling?.stop,
      ...options,
    },
    ...(format && { format: isAnyObject(format) ? "json" : format.schema }),
    ...(request.tools.length > 0 && { tools: functionTools(request) }),
    messages: [
      ...(request.system.trim() ? [{ role: "system", content: request.system }] : []),
      ...request.turns.map(messageOf),
    ],
    stream: true,
  };
}

const OPTIONS = ["temperature", "top_p", "top_k", "min_p", "seed", "stop", "frequency_penalty", "presence_penalty"];

/** A profile's fields as this API spells them, though they were written for Chat Completions. */
function ollamaParams({ options: given, max_tokens, reasoning, reasoning_effort, response_format, ...rest }: Params) {
  const entries = Object.entries({ ...rest, stop: rest.stop && [rest.stop].flat() }).filter(
    ([, is]) => is !== undefined,
  );
  const effort = reasoning_effort ?? tableOf(reasoning).effort;
  const format = isTable(response_format) && response_format.type !== "text" && response_format;
  const fields: Params = {
    ...(effort !== undefined && { think: effort !== "none" && effort }),
    ...(format && { format: isTable(format.json_schema) ? format.json_schema.schema : "json" }),
    ...Object.fromEntries(entries.filter(([key]) => !OPTIONS.includes(key))),
  };
  const options: Params = {
    ...(max_tokens !== undefined && { num_predict: max_tokens }),
    ...Object.fromEntries(entries.filter(([key]) => OPTIONS.includes(key))),
    ...tableOf(given),
  };
  return { fields, options };
}

function messageOf(turn: Turn): Message {
  const { role, text: content } = turn;
  if (turn.role === "tool") return { role, content, tool_name: turn.name };
  if (turn.role === "user") return { role, content, images: turn.images?.map(({ base64 }) => base64) };
  const thinking = keptOf(turn)?.fields.reasoning;
  const calls = turn.toolCalls.map(({ name, args }) => ({ function: { name, arguments: args } }));
  return {
    ...{ role, content },
    ...(typeof thinking === "string" && { thinking }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}
