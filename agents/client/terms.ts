import type { ClientTerms } from "../../core/sessions/client-terms.ts";
import type { AssistantTurn, ToolCall, Turn } from "../../core/sessions/conversation.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { parseShallow } from "../../core/util/json.ts";
import { schemaCompiler } from "../../core/util/json-schema.ts";
import type { ModelRequest } from "../models/model.ts";

export const isClientCall = ({ tools = [] }: ClientTerms, { name }: Pick<ToolCall, "name">): boolean =>
  tools.some((tool) => tool.name === name);

/** A client's tool takes the place of ours with its name. A question would be neither the JSON nor the call demanded. */
export const leavesRoomFor = (client: ClientTerms, tool: Tool): boolean =>
  !isClientCall(client, tool) && !(tool.asksPerson && (client.answerSchema || client.mustCall));

export function withinCallLimit(client: ClientTerms, turn: AssistantTurn): AssistantTurn {
  const surplus = client.oneCallAtMost ? turn.toolCalls.filter((call) => isClientCall(client, call)).slice(1) : [];
  return { ...turn, toolCalls: turn.toolCalls.filter((call) => !surplus.includes(call)) };
}

const demandedCall = ({ tools = [] }: ClientTerms) =>
  `Do not answer in words: end by calling ${tools.map(({ name }) => name).join(" or ")}.`;

const [NOT_JSON, MISFIT] = ["The answer is not JSON.", "The JSON does not fit the schema:"];

/**
 * For the vendor's own switches. Any call satisfies a forced one, so the agent may still check things with its own
 * tools first; a named tool is forced only where the agent has none.
 */
export function demandsOf(
  client: ClientTerms,
  hasOwnTools: boolean,
  last?: Turn,
): Pick<ModelRequest, "sampling" | "forcedCall" | "format"> {
  const { sampling, mustCall, namedTool, answerSchema: schema, strictSchema: strict } = client;
  const outranksTools = last?.role === "user" && [NOT_JSON, MISFIT].some((start) => last.text.startsWith(start));
  return {
    sampling,
    forcedCall: mustCall ? { name: hasOwnTools ? undefined : namedTool } : undefined,
    format: schema && { schema, strict, outranksTools },
  };
}

/** Also asked for in words and checked here, since some vendors have no switch and many servers ignore it. */
export const instructionsOf = (client: ClientTerms): (string | undefined | false)[] => [
  client.toolFree && "Here you cannot check or change anything. Work from the messages alone.",
  client.instructions,
  client.mustCall && demandedCall(client),
  client.answerSchema &&
    `Your final answer must be JSON alone, with no code fence, that fits this schema: ${JSON.stringify(client.answerSchema)}`,
];

/** The answer as the client wants it, or what to tell the model. */
export async function fitForClient(
  client: ClientTerms,
  answer: string,
): Promise<{ text: string } | { blocked: string }> {
  if (client.mustCall) return { blocked: demandedCall(client) };
  if (!client.answerSchema) return { text: answer };
  const text = answer.trim().replace(/^```\w*\n(.*)\n```$/s, "$1");
  let value: unknown;
  try {
    value = parseShallow(text);
  } catch {
    return { blocked: `${NOT_JSON} Send the JSON alone.` };
  }
  const compile = await schemaCompiler();
  const problem = compile(client.answerSchema)(value);
  return problem ? { blocked: `${MISFIT} ${problem}` } : { text };
}
