import { z } from "zod";
import { duration, filePath, secret, tablesOf, text } from "../../../core/config/fields.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { commandLike, identifier } from "../../toolbox/variables.ts";

const hookSchema = z.strictObject({
  command: commandLike('["python3", "check.py"]').describe("The program and its arguments"),
  timeout: duration.prefault("10s").describe("When the hook and its children are killed"),
  env: z.record(identifier, z.string()).default({}).describe("Variables to set for the hook"),
  secrets: z.record(identifier, secret(text)).default({}).describe("Variables whose values are masked everywhere"),
  cwd: filePath.optional().describe("The folder to run in"),
});

const toolHookSchema = hookSchema.extend({
  // Any other regular expression is refused, since a guarding hook that matched nothing would go unnoticed.
  matcher: text
    .regex(/^([\w-]|\.?\*)+(\|([\w-]|\.?\*)+)*$/, 'must be tool names or globs joined by |, such as "shell|kubectl_*"')
    .transform((matcher) => matcher.replaceAll(".*", "*").split("|"))
    .prefault("*")
    .describe("The tools that it applies to: names or globs joined by |"),
});

const hooksSchema = z.strictObject({
  SessionStart: tablesOf(hookSchema),
  UserPromptSubmit: tablesOf(hookSchema),
  PreToolUse: tablesOf(toolHookSchema),
  PermissionRequest: tablesOf(toolHookSchema),
  PostToolUse: tablesOf(toolHookSchema),
  Stop: tablesOf(hookSchema),
});

export type HookEvent = keyof z.output<typeof hooksSchema>;

export const HOOK_EVENTS = hooksSchema.keyof().options;

/** Another program's names for tools and their arguments. */
export interface Dialect {
  theirs(tool: string, args: ToolArgs): { tool_name: string; tool_input: ToolArgs };
  ours(tool: string, args: ToolArgs): ToolArgs;
}

export type HookSettings = z.output<typeof hookSchema> & {
  matcher?: string[];
  /** Its yes to a permission request does not count. */
  cannotAllow?: boolean;
  dialect?: Dialect;
};

export const hookSections = { hooks: hooksSchema.prefault({}) };
