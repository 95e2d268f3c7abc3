import { isTable, tableOf } from "../../core/config/table.ts";
import type { Params } from "./families.ts";

/** The Responses API refuses these, and has nothing in their place. */
export const CHAT_ONLY_PARAMS = [
  ...["seed", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "n"],
  ...["prediction", "modalities", "audio", "web_search_options"],
];

/** Chat Completions nests under the type's name what the Responses API has beside the type. */
function flattened(value: unknown): unknown {
  if (!isTable(value)) return value;
  const { [String(value.type)]: nested, ...rest } = value;
  return { ...rest, ...tableOf(nested) };
}

/** A profile's fields as the Responses API spells them, whichever of OpenAI's APIs they were written for. */
export function responsesParams(params: Params) {
  const { reasoning_effort: effort, verbosity, response_format, tool_choice, stop, ...others } = params;
  const { max_tokens, max_completion_tokens = max_tokens, stream_options: _, ...rest } = others;
  const text: Params = {
    ...tableOf(rest.text),
    ...(verbosity !== undefined && { verbosity }),
    ...(response_format !== undefined && { format: flattened(response_format) }),
  };
  const fields: Params = {
    ...(max_completion_tokens !== undefined && { max_output_tokens: max_completion_tokens }),
    ...Object.fromEntries(Object.entries(rest).filter(([key]) => !CHAT_ONLY_PARAMS.includes(key))),
    ...(effort !== undefined && { reasoning: { ...tableOf(rest.reasoning), effort } }),
    tool_choice: flattened(tool_choice),
  };
  return { fields, text, stop };
}
