import type { ToolArgs } from "../../../core/tools/tool.ts";
import type { Dialect } from "../hooks/config.ts";
import { theirToolName } from "./layout/tool-names.ts";

/** Claude Code's names for the arguments of the file tools. */
const THEIR_KEYS = new Map(Object.entries({ path: "file_path", old_text: "old_string", new_text: "new_string" }));
const FILE_TOOLS = ["read_file", "write_file", "edit_file"];

function renamed(tool: string, args: ToolArgs, keys: Map<string, string>): ToolArgs {
  if (!FILE_TOOLS.includes(tool)) return args;
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [keys.get(key) ?? key, value]));
}

/** A script that looks for `Bash` or `file_path`, and is told of `shell` or `path`, would let every call through. */
export const claudeCodeDialect = (plugin: string): Dialect => ({
  theirs: (tool, args) => ({ tool_name: theirToolName(plugin, tool), tool_input: renamed(tool, args, THEIR_KEYS) }),
  ours: (tool, args) => renamed(tool, args, new Map([...THEIR_KEYS].map(([ours, theirs]) => [theirs, ours]))),
});
