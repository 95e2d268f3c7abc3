import { posix } from "node:path";
import { z } from "zod";
import { splitFrontMatter } from "../../../../core/files/front-matter.ts";
import { SKILL_FILE } from "../../../../core/files/skill-file.ts";
import { badPlugin, blurb, shaped } from "./formats.ts";
import type { Reader } from "./reader.ts";
import { ourToolName } from "./tool-names.ts";

/** A Markdown file of a plugin: a skill, a command or an agent. */
export interface Prompt {
  name: string;
  description: string;
  body: string;
}

export interface PluginSkill extends Prompt {
  folder: string;
  /** It is offered to no model, and serves only as a command. */
  typedOnly: boolean;
}

export interface PluginAgent extends Prompt {
  /** Names or globs. Absent for all. */
  tools?: string[];
}

const NO_GRANTS = "A plugin grants no tool and no approval.";
const UNHONOURED_KEYS = {
  "allowed-tools": NO_GRANTS,
  permissionMode: NO_GRANTS,
  model: "The config chooses the model.",
  hooks: "Hooks are read from hooks/hooks.json and the manifest only.",
  mcpServers: "MCP servers are read from .mcp.json and the manifest only.",
  context: "It runs in the conversation that asked.",
  skills: "An agent loads skills when it needs them.",
  memory: "An agent keeps no files between runs.",
  maxTurns: "The config sets the limits of a run.",
};
const UNHONOURED_TEXT: [RegExp, string, string][] = [
  [/(^|\s)!`|^```!/m, "inline shell commands", "They are not run. The model reads them as text."],
  [/\$\{CLAUDE_(PLUGIN|SKILL)_/, "paths to the plugin's files", "Agents can read only a skill's files, and run none."],
];

const toolList = z.union([z.string().transform((list) => list.split(",")), z.array(z.string())]).optional();

function readPrompt(reader: Reader, file: string, nameOf: (declared: string) => string) {
  const { head, body, description } = splitFrontMatter(reader.text(file));
  if (!body) throw badPlugin("It has no instructions. Write some below its front matter.");
  const name = reader.qualify(nameOf(blurb.parse(head.name)));
  for (const [key, reason] of Object.entries(UNHONOURED_KEYS)) if (head[key]) reader.ignore(`${file}: ${key}`, reason);
  for (const [sign, part, reason] of UNHONOURED_TEXT) if (sign.test(body)) reader.ignore(`${file}: ${part}`, reason);
  return { head, prompt: { name, description, body } };
}

const markdownIn = (reader: Reader, path: string) => reader.under(path).filter((file) => file.endsWith(".md"));

/** Each path is a skill's folder, or a folder of them. */
export function readSkills(reader: Reader, paths: string[]): PluginSkill[] {
  const filesIn = (path: string) =>
    reader.under(path).filter((file) => /^([^/]+\/)?SKILL\.md$/.test(file.slice(path ? path.length + 1 : 0)));
  const skills = [...new Set(paths.flatMap(filesIn))].flatMap((file) =>
    reader.attempt(file, () => {
      const folder = file.slice(0, -SKILL_FILE.length);
      const { head, prompt } = readPrompt(reader, file, (name) => posix.basename(folder) || name || reader.plugin);
      return [{ ...prompt, folder, typedOnly: head["disable-model-invocation"] === true }];
    }),
  );
  return reader.distinct(skills);
}

export function readCommands(reader: Reader, paths: string[]): Prompt[] {
  const commands = paths.flatMap((path) =>
    markdownIn(reader, path).flatMap((file) => {
      const name = (posix.relative(`/${path}`, `/${file}`) || posix.basename(file)).slice(0, -3).replaceAll("/", ":");
      return reader.attempt(file, () => [readPrompt(reader, file, () => name).prompt]);
    }),
  );
  return reader.distinct(commands);
}

export function readAgents(reader: Reader, paths: string[]): PluginAgent[] {
  const files = paths.flatMap((path) => markdownIn(reader, path));
  return reader.distinct(files.flatMap((file) => reader.attempt(file, () => [readAgent(reader, file)])));
}

function readAgent(reader: Reader, file: string): PluginAgent {
  const { head, prompt } = readPrompt(reader, file, (name) => name || posix.basename(file, ".md"));
  if (head.disallowedTools) throw badPlugin("disallowedTools cannot be enforced. List what it may use under tools.");
  const tools = shaped(toolList, head.tools ?? undefined, "tools")
    ?.map((name) => name.trim())
    .filter(Boolean)
    .flatMap((name) => ourToolName(name) ?? reader.ignore(`${file}: tools: ${name}`, "There is no such tool here."));
  return { ...prompt, tools };
}
