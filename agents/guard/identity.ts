import { createHash } from "node:crypto";
import { z } from "zod";
import { showArgs } from "../../core/approvals/cards.ts";
import type { ToolRequest } from "../../core/approvals/tables.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { MASK } from "../../core/redact/spans.ts";
import { callSignature, jsonSchemaOf, type Tool, type ToolArgs } from "../../core/tools/tool.ts";
import type { Call } from "../toolbox/call.ts";
import type { GuardConfig } from "./config.ts";

/** Equal for equal values, in whatever order a model or Postgres put their keys. */
export const digest = (...values: unknown[]): string =>
  createHash("sha256").update(callSignature("", { values })).digest("hex");

/** Changes with what a call to the tool would do, and not with a rotated secret. */
export function fingerprintOf(tool: Tool, { tools }: Pick<GuardConfig, "tools">): string {
  const own = Object.hasOwn(tools, tool.name) ? tools[tool.name] : undefined;
  const program = own && [own.command, own.cwd, own.env, own.pass_variables, Object.keys(own.secrets).sort()];
  return digest(
    tool.name,
    tool.description,
    tool.effect,
    tool.confined,
    tool.runOn,
    jsonSchemaOf(tool),
    program ?? tool.target,
  );
}

const schemaShape = z.object({
  properties: z
    .record(z.string(), z.object({ type: z.unknown().optional(), default: z.unknown().optional() }).catch({}))
    .catch({}),
  required: z.array(z.string()).catch([]),
});

/** What a tool's JSON schema, which may come from another server, says of its top-level arguments. */
export const parametersOf = (tool: Tool) => schemaShape.parse(jsonSchemaOf(tool));

/** Spells out defaults, so that leaving an argument out hides it from neither a policy nor an approver. */
export function withDefaults({ tool, args }: Call): ToolArgs {
  const defaults = Object.entries(parametersOf(tool).properties).flatMap(([name, { default: value }]) =>
    value === undefined || value === null ? [] : [[name, value]],
  );
  const filled = { ...Object.fromEntries(defaults), ...args };
  return tool.parameters.safeParse(filled).success ? filled : args;
}

/** Whether the arguments can be stored and shown exactly as they were meant. A mask shows that they already are not. */
export function survivesRedaction({ redact }: Redactor, args: ToolArgs): boolean {
  const shown = showArgs(args);
  return !shown.includes(MASK) && digest(redact(args)) === digest(args) && redact(shown) === shown;
}

export const requestOf = ({ agent, actor, origin, tool, args, concern }: Call): ToolRequest => ({
  agent: agent.name,
  actor,
  origin,
  tool: tool.name,
  args,
  concern,
});
