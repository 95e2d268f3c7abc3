import { createHash } from "node:crypto";
import type { Responses } from "openai/resources/responses/responses";
import { z } from "zod";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { openAi, userTurn } from "./openai.ts";
import { type Answer, type Dialect, demand, halves } from "./script.ts";

const toolName = z.string().regex(/^[\w-]{1,64}$/);
const filled = z.string().regex(/\S/);
const part = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("input_text"), text: filled }),
  z.strictObject({ type: z.literal("input_image"), detail: z.string(), image_url: z.string().regex(/^data:image\//) }),
]);
const item = z.union([
  z.strictObject({ role: z.enum(["user", "developer"]), content: filled.or(z.array(part).min(1)) }),
  z.strictObject({
    role: z.literal("assistant"),
    content: filled,
    phase: z.enum(["commentary", "final_answer"]).optional(),
  }),
  z.strictObject({ type: z.literal("function_call"), call_id: filled.max(64), name: toolName, arguments: z.string() }),
  z.strictObject({ type: z.literal("function_call_output"), call_id: filled, output: z.string() }),
  z.strictObject({
    type: z.literal("reasoning"),
    id: z.string().startsWith("rs_"),
    summary: z.array(z.unknown()),
    encrypted_content: z.string().optional(),
  }),
]);
const format = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum(["text", "json_object"]) }),
  z.strictObject({
    type: z.literal("json_schema"),
    name: toolName,
    schema: z.looseObject({ type: z.literal("object") }),
    strict: z.boolean().optional(),
  }),
]);
/** Strict, since OpenAI refuses every field of Chat Completions that this API spells otherwise. */
const bodySchema = z.strictObject({
  model: filled,
  stream: z.literal(true),
  store: z.boolean().optional(),
  include: z.array(z.literal("reasoning.encrypted_content")).optional(),
  instructions: z.string().optional(),
  input: z.array(item).min(1),
  max_output_tokens: z.int().min(16).optional(),
  temperature: z.number().optional(),
  top_p: z.number().optional(),
  service_tier: z.string().optional(),
  reasoning: z.strictObject({ effort: z.string().optional(), summary: z.string().optional() }).optional(),
  text: z.strictObject({ format: format.optional(), verbosity: z.string().optional() }).optional(),
  tools: z
    .array(
      z.strictObject({
        ...{ type: z.literal("function"), name: toolName, description: z.string(), strict: z.literal(false) },
        parameters: z.looseObject({ type: z.literal("object") }),
      }),
    )
    .max(128)
    .optional(),
  tool_choice: z
    .enum(["auto", "none", "required"])
    .or(z.strictObject({ type: z.literal("function"), name: toolName }))
    .optional(),
});

const encrypted = (model: string, id: string) => createHash("sha256").update(`${model}\n${id}`).digest("base64");

function turnsOf({ input, model }: z.infer<typeof bodySchema>): Turn[] {
  const turns: Turn[] = [];
  const unanswered = new Map<string, string>();
  for (const [index, given] of input.entries()) {
    const last = turns.at(-1);
    if ("role" in given) {
      if (given.role === "assistant") turns.push({ role: "assistant", text: given.content, toolCalls: [] });
      if (given.role === "user") turns.push(userTurn(asChatContent(given.content)));
    } else if (given.type === "reasoning") {
      const { id, encrypted_content } = given;
      demand(
        encrypted_content,
        `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`,
      );
      demand(encrypted_content === encrypted(model, id), `The encrypted content for item ${id} could not be verified.`);
      const next = input[index + 1];
      const isFollowed = next && ("role" in next ? next.role === "assistant" : next.type !== "function_call_output");
      demand(isFollowed, `Item '${id}' of type 'reasoning' was provided without its required following item.`);
    } else if (given.type === "function_call") {
      const call = { id: given.call_id, name: given.name, args: JSON.parse(given.arguments) };
      unanswered.set(call.id, call.name);
      if (last?.role === "assistant") last.toolCalls.push(call);
      else turns.push({ role: "assistant", text: "", toolCalls: [call] });
    } else {
      const name = unanswered.get(given.call_id);
      demand(name, `No tool call found for function call output with call_id ${given.call_id}.`);
      unanswered.delete(given.call_id);
      turns.push({ role: "tool", callId: given.call_id, name, text: given.output, failed: false });
    }
  }
  demand(unanswered.size === 0, `No tool output found for function call ${[...unanswered.keys()]}.`);
  return turns;
}

const asChatContent = (content: string | z.infer<typeof part>[]) =>
  typeof content === "string"
    ? content
    : content.map((one) =>
        one.type === "input_text"
          ? { type: "text" as const, text: one.text }
          : { type: "image_url" as const, image_url: { url: one.image_url } },
      );

/** The events of one output item, for a script that gives raw `chunks`. */
export const responseItem = (output_index: number, done: object, deltas: object[] = [], opening: object = {}) => [
  { type: "response.output_item.added", output_index, item: { ...done, ...opening } },
  ...deltas.map((delta) => ({ ...delta, output_index })),
  { type: "response.output_item.done", output_index, item: done },
];

let issuedItems = 0;

function itemsOf({ model, reasoning, text, calls }: Answer) {
  const items: [Responses.ResponseOutputItem, object[], object][] = [];
  if (reasoning) {
    const id = `rs_${issuedItems++}`;
    const deltas = [{ type: "response.reasoning_summary_text.delta", delta: reasoning }];
    const done = { type: "reasoning" as const, id, summary: [], encrypted_content: encrypted(model, id) };
    items.push([done, deltas, { encrypted_content: "not yet whole" }]);
  }
  if (text.length > 0) {
    const content = [{ type: "output_text" as const, text: text.join(""), annotations: [] }];
    const phase = calls.length > 0 ? "commentary" : "final_answer";
    items.push([
      { type: "message", id: `msg_${issuedItems++}`, role: "assistant", status: "completed", content, phase },
      text.map((delta) => ({ type: "response.output_text.delta", delta })),
      { content: [] },
    ]);
  }
  for (const { id, name, json } of calls) {
    items.push([
      { type: "function_call", id: `fc_${issuedItems++}`, call_id: id, name, arguments: json },
      halves(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
      { arguments: "" },
    ]);
  }
  return items;
}

export const responses: Dialect = {
  ...openAi,
  vendor: "responses",
  read(received) {
    const body = bodySchema.parse(received);
    demand(body.store === false, "This server keeps nothing: store must be false.");
    demand(!body.include || !/^gpt-4/.test(body.model), "Encrypted content is not supported with this model.");
    demand(
      body.text?.format?.type !== "json_object" || /json/i.test(JSON.stringify(body.input)),
      "Response input messages must contain the word 'json' in some form to use 'text.format' of type 'json_object'.",
    );
    return {
      model: body.model,
      system: body.instructions ?? "",
      turns: turnsOf(body),
      tools: body.tools?.map(({ name }) => name) ?? [],
      toolsForbidden: body.tool_choice === "none",
    };
  },
  overflowMessage: () => "Your input exceeds the context window of this model. Please adjust your input and try again.",
  content: (answer) => [
    { type: "response.created", response: { status: "in_progress", usage: null } },
    ...itemsOf(answer).flatMap((one, index) => responseItem(index, ...one)),
  ],
  ending({ cutOff, usage }) {
    const counts = usage && {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedTokens },
      output_tokens: usage.outputTokens,
    };
    const incomplete_details = cutOff ? { reason: "max_output_tokens" } : null;
    return [
      { type: cutOff ? "response.incomplete" : "response.completed", response: { incomplete_details, usage: counts } },
    ];
  },
  frame: (event) => `event: ${"type" in event ? event.type : "error"}\ndata: ${JSON.stringify(event)}\n\n`,
  lastFrame: "",
};
