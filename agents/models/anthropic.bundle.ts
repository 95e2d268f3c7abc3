export { Anthropic } from "@anthropic-ai/sdk";
export { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
