import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ClientTerms } from "../../../core/sessions/client-terms.ts";
import { describeError, Refusal } from "../../../core/util/errors.ts";
import { schemaCompiler } from "../../../core/util/json-schema.ts";

export const unsupported = (name: string, why: string): Refusal =>
  new Refusal(400, "unsupported_parameter", `${name} is not supported: ${why}`);

const BY_PROFILE = "set it under the profile's extra_params, and leave it out here.";

/** Each with the values that ask for nothing, which front ends send as their defaults. */
const REFUSED: Record<string, [why: string, ...neutral: unknown[]]> = {
  n: ["a run gives one answer. Send the request again for another.", 1],
  logprobs: ["an answer may come from several model calls. Leave it out.", false],
  top_logprobs: ["an answer may come from several model calls. Leave it out.", 0],
  logit_bias: [BY_PROFILE, {}],
  seed: [BY_PROFILE],
  frequency_penalty: [BY_PROFILE, 0],
  presence_penalty: [BY_PROFILE, 0],
  reasoning_effort: [BY_PROFILE],
  reasoning: [BY_PROFILE, {}],
  verbosity: [BY_PROFILE, "medium"],
  modalities: ["answers are text. Leave it out.", ["text"]],
  audio: ["answers are text. Leave it out."],
  prediction: ["leave it out."],
  web_search_options: ["the agent's own tools decide what it can search. Leave it out."],
  functions: ["send them as tools.", []],
  function_call: ["use tool_choice."],
  background: ["use POST /api/runs for work that nobody waits for.", false],
  conversation: ["use previous_response_id or X-Session-Id."],
  prompt: ["there are no stored prompts. Send instructions."],
  max_tool_calls: ["the agent's max_steps bounds a run. Leave it out."],
};

export function refuseUnsupported(body: Record<string, unknown>): void {
  for (const [name, [why, ...neutral]] of Object.entries(REFUSED)) {
    const value = body[name];
    if (value != null && !neutral.some((harmless) => isDeepStrictEqual(harmless, value))) throw unsupported(name, why);
  }
}

const jsonSchema = z.record(z.string(), z.unknown());

const functionSchema = z.looseObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "use up to 64 letters, digits, _ and -"),
  description: z.string().nullish(),
  parameters: jsonSchema.nullish(),
});

/** Chat completions nest under `function` and `json_schema` what responses have beside `type`. */
const toolSchema = functionSchema.partial().extend({ type: z.string(), function: functionSchema.optional() });

const schemaFields = { schema: jsonSchema.optional(), strict: z.boolean().nullish() };

export const formatSchema = z.looseObject({
  type: z.enum(["text", "json_object", "json_schema"]),
  ...schemaFields,
  json_schema: z.looseObject(schemaFields).optional(),
});

/** What both endpoints take. Fields that we do not know are let through. */
export const commonSchema = z.looseObject({
  model: z.string().describe("An agent's name, or that name with :no-tools"),
  stream: z.boolean().nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  tools: z.array(toolSchema).max(128).nullish(),
  tool_choice: z.union([z.enum(["auto", "none", "required"]), toolSchema]).nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  dutyroom: z
    .strictObject({
      events: z.boolean().optional().describe("Adds tool steps and approvals as data"),
      incident: z.int32().positive().optional().describe("Speaks in this incident's session"),
      keep_running: z.boolean().optional().describe("The run goes on if the connection closes"),
    })
    .optional(),
});

export type Common = z.output<typeof commonSchema>;

function functionOf(tool: z.output<typeof toolSchema>, parameter: string) {
  if (tool.type !== "function") throw unsupported(`${parameter} of type ${tool.type}`, "use the type function.");
  const { name, description, parameters } = tool.function ?? tool;
  if (!name) throw new Refusal(400, "invalid_request", `A function in ${parameter} has no name. Give it one.`);
  return { name, description: description ?? "", jsonSchema: parameters ?? { type: "object", properties: {} } };
}

export function toolTerms({ tools: given, tool_choice: choice, parallel_tool_calls }: Common): ClientTerms {
  const all = (given ?? []).map((tool) => functionOf(tool, "tools"));
  if (new Set(all.map(({ name }) => name)).size < all.length) {
    throw new Refusal(400, "invalid_request", "Two functions in tools have the same name. Rename one.");
  }
  const named = choice && typeof choice === "object" ? functionOf(choice, "tool_choice").name : undefined;
  const tools = all.filter(({ name }) => choice !== "none" && name === (named ?? name));
  const mustCall = choice === "required" || named !== undefined;
  if (mustCall && tools.length === 0) {
    throw new Refusal(400, "invalid_request", "tool_choice demands a function that is not in tools. Add it there.");
  }
  return tools.length > 0 ? { tools, mustCall, namedTool: named, oneCallAtMost: parallel_tool_calls === false } : {};
}

export type FormatTerms = Pick<ClientTerms, "answerSchema" | "strictSchema">;

export async function formatTerms(
  format: z.output<typeof formatSchema> | null | undefined,
  parameter: string,
): Promise<FormatTerms> {
  if (!format || format.type === "text") return {};
  const { schema, strict } =
    format.type === "json_object" ? { schema: { type: "object" }, strict: null } : (format.json_schema ?? format);
  if (!schema) throw new Refusal(400, "invalid_request", `${parameter} of type json_schema has no schema. Add one.`);
  const compile = await schemaCompiler();
  try {
    compile(schema);
  } catch (error) {
    throw unsupported(`This ${parameter}`, `answers cannot be checked against its schema (${describeError(error)}).`);
  }
  return { answerSchema: schema, strictSchema: strict ?? undefined };
}
