import { z } from "zod";
import { platformId, tablesOf, text } from "../../core/config/fields.ts";
import { patternText } from "../../core/config/pattern-field.ts";
import { compilePattern } from "../../core/util/pattern.ts";
import type { Arrival } from "../arrival.ts";

export const routesSchema = tablesOf(
  z.strictObject({
    agent: text.describe("The agent that answers when every other key matches"),
    channel: text.optional().describe("Default: any"),
    chat: platformId.optional().describe("Default: any"),
    pattern: patternText.optional().describe("An RE2 pattern, matched ignoring case"),
  }),
);

export interface Routing {
  routes: z.output<typeof routesSchema>;
  agents: string[];
  defaultAgent: string;
}

/** Bounds what a careless pattern can cost on a pasted log. */
const MATCHED_LENGTH = 2000;

/** A leading `@agent`, else the first route whose every key matches, else the default. */
export function route(
  { routes, agents, defaultAgent }: Routing,
  { channel, chat, text }: Pick<Arrival, "channel" | "chat" | "text">,
) {
  const [mention, name] = /^@([\w-]+)[\s,:，：]+(?=\S)/.exec(text) ?? [];
  const named = agents.find((agent) => agent.toLowerCase() === name?.toLowerCase());
  if (mention && named) return { agent: named, text: text.slice(mention.length) };
  const matched = Object.values(routes).find(
    (rule) =>
      (rule.channel ?? channel) === channel &&
      (rule.chat ?? chat) === chat &&
      (!rule.pattern || compilePattern(rule.pattern, { ignoreCase: true }).occursIn(text.slice(0, MATCHED_LENGTH))),
  );
  return { agent: matched?.agent ?? defaultAgent, text };
}
