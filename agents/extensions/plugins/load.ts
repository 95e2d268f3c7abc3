import { SKILL_FILE } from "../../../core/files/skill-file.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { decodeDocument } from "../../../core/util/decode.ts";
import { matchesGlob } from "../../../core/util/glob.ts";
import type { Skill } from "../../memory/skills/skill.ts";
import type { AgentSettings } from "../../roster/config.ts";
import { serverSchema } from "../../tools/mcp/config.ts";
import { McpServer } from "../../tools/mcp/server.ts";
import type { Dialect, HookEvent, HookSettings } from "../hooks/config.ts";
import type { PluginsConfig } from "./config.ts";
import { listFiles, readStoredFile } from "./files.ts";
import type { PluginAgent, PluginSkill, Prompt } from "./layout/prompts.ts";
import { theirToolName } from "./layout/tool-names.ts";
import type { Revision } from "./tables.ts";
import { foldersOf } from "./unpack.ts";
import { filledServer, fillIn, grantsOf, variablesOf } from "./variables.ts";

export interface PluginSetup {
  runtime: Runtime;
  config: PluginsConfig;
  dataDir: string;
}

/** A revision's parts, in the forms that the agents' features take. */
export interface Loaded {
  plugin: string;
  revision: string;
  hasPrograms: boolean;
  skills: Skill[];
  /** A skill can be typed too. */
  commands: Prompt[];
  agents: [string, AgentSettings][];
  hooks: { event: HookEvent; id: string; settings: HookSettings }[];
  servers: McpServer[];
}

/** Starts nothing. */
export function load(setup: PluginSetup, base: AgentSettings, stored: Revision): Loaded {
  const { plugin, revision, contents } = stored;
  const { skills, commands, agents, hooks, servers } = contents;
  return {
    ...{ plugin, revision, hasPrograms: hooks.length > 0 || servers.some(({ command }) => command) },
    skills: skills.filter(({ typedOnly }) => !typedOnly).map((skill) => skillFrom(setup, stored, skill)),
    commands: [...commands, ...skills],
    agents: agents.map((agent) => [agent.name, settingsOf(base, agent)]),
    hooks: hooksOf(setup, stored),
    servers: serversOf(setup, stored),
  };
}

const skillFrom = (
  { runtime: { db } }: PluginSetup,
  pin: Revision,
  { name, description, body, folder }: PluginSkill,
): Skill => ({
  ...{ name, description, body, origin: `plugin:${pin.plugin}` },
  files: async () =>
    (await listFiles(db, pin))
      .flatMap(({ path }) => (path.startsWith(folder) ? path.slice(folder.length) : []))
      .filter((path) => path !== SKILL_FILE && !/(^|\/)\./.test(path)),
  read: async (path) => decodeDocument(await readStoredFile(db, pin, folder + path), path),
});

/** The default agent with other instructions, and with none but its tools. */
function settingsOf(base: AgentSettings, { description, body, tools }: PluginAgent): AgentSettings {
  const within = (globs: string[], names: string[]) =>
    names.filter((name) => globs.some((glob) => matchesGlob(glob, name)));
  return {
    ...{ ...base, description, instructions: body, members: [], template: undefined, acp: undefined },
    tools: tools ? [...within(base.tools, tools), ...within(tools, base.tools)] : base.tools,
  };
}

/** Claude Code's names for the arguments of the file tools. */
const THEIR_KEYS = new Map(Object.entries({ path: "file_path", old_text: "old_string", new_text: "new_string" }));
const FILE_TOOLS = ["read_file", "write_file", "edit_file"];

function renamed(tool: string, args: ToolArgs, keys: Map<string, string>): ToolArgs {
  if (!FILE_TOOLS.includes(tool)) return args;
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [keys.get(key) ?? key, value]));
}

/** A script that looks for `Bash` or `file_path`, and is told of `shell` or `path`, would let every call through. */
const claudeCodeDialect = (plugin: string): Dialect => ({
  theirs: (tool, args) => ({ tool_name: theirToolName(plugin, tool), tool_input: renamed(tool, args, THEIR_KEYS) }),
  ours: (tool, args) => renamed(tool, args, new Map([...THEIR_KEYS].map(([ours, theirs]) => [theirs, ours]))),
});

function hooksOf({ config, dataDir }: PluginSetup, stored: Revision): Loaded["hooks"] {
  const folders = foldersOf(dataDir, stored);
  const env = variablesOf(config.plugins, stored.plugin, folders);
  return stored.contents.hooks.map(({ event, matcher, native, command: line, args, timeoutMs }) => {
    // The shell fills in a line's variables itself, so no value is ever read as part of the line.
    const command = args ? [line, ...args].map((word) => fillIn(word, env)) : ["sh", "-c", line];
    const settings = { command, matcher, env, secrets: {}, cwd: folders.root, timeout: timeoutMs, cannotAllow: true };
    const dialect = native ? undefined : claudeCodeDialect(stored.plugin);
    return { event, id: `plugin:${stored.plugin}`, settings: { ...settings, dialect } };
  });
}

function serversOf({ runtime, config, dataDir }: PluginSetup, stored: Revision): McpServer[] {
  const { plugin, revision, contents } = stored;
  const folders = foldersOf(dataDir, stored);
  const variables = variablesOf(config.plugins, plugin, folders);
  return contents.servers.flatMap((server) => {
    const { name: id, type } = server;
    if (config.disabled_mcp_servers.includes(id)) return [];
    const table = `The MCP server ${id} of the plugin ${plugin}`;
    const isTaken = Object.hasOwn({ ...config.mcp_servers, ...config.apis }, id);
    const filled = isTaken ? { problem: "The config has one of that name." } : filledServer(plugin, server, variables);
    if ("problem" in filled) {
      runtime.log.error(`${table} is disabled. ${filled.problem}`);
      return [];
    }
    const settings = {
      ...{ ...serverSchema.parse({ command: id }), ...filled, env: { ...variables, ...filled.env }, cwd: folders.root },
      ...{ transport: type === "sse" ? type : undefined, read_tools: grantsOf(config.plugins, plugin).read_tools },
    };
    const remedy = `Check its variables under [plugins.${plugin}], or disable the plugin.`;
    return new McpServer(runtime, id, settings, { table, remedy, target: [revision, filled.url] });
  });
}
