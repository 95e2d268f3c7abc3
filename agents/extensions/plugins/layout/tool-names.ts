const OURS = new Map(
  Object.entries({
    ...{ Bash: "shell", Read: "read_file", Write: "write_file", Edit: "edit_file", MultiEdit: "edit_file" },
    ...{ Glob: "glob", Grep: "grep", WebFetch: "fetch_url", Skill: "load_skill", AskUserQuestion: "ask_user" },
    ...{ Task: "delegate", Agent: "delegate" },
  }),
);

/** A plugin's name has no underscore, so no two plugins' servers share an id. */
export const serverId = (plugin: string, server: string): string => `${plugin}_${server.replace(/[^\w-]+/g, "_")}`;

/** Our name or glob for a tool as Claude Code writes it. Undefined for one of its own that has no like here. */
export function ourToolName(written: string): string | undefined {
  const glob = written.replaceAll(".*", "*");
  if (!/^[\w*-]+$/.test(glob)) return undefined;
  const foreign = /^mcp__(?:plugin_)?(.+)/.exec(glob)?.[1];
  if (foreign) return foreign.includes("__") ? foreign : `${foreign}__*`;
  return OURS.get(glob) ?? (/^[A-Z]/.test(glob) ? undefined : glob);
}

/** The name that Claude Code gives one of our tools, or else ours. */
export function theirToolName(plugin: string, ours: string): string {
  if (ours.includes("__")) return `mcp__${ours.startsWith(serverId(plugin, "")) ? "plugin_" : ""}${ours}`;
  return [...OURS].find(([, name]) => name === ours)?.[0] ?? ours;
}
