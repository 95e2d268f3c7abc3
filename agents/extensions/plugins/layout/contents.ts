import { posix } from "node:path";
import { z } from "zod";
import { isTable, type Table } from "../../../../core/config/table.ts";
import { SKILL_FILE } from "../../../../core/files/skill-file.ts";
import { parsePlaybook } from "../../../../ops/diagnosis/playbooks/load.ts";
import type { Ignored, Snapshot } from "../tree.ts";
import { badPlugin, blurb, parseJson, shaped } from "./formats.ts";
import { type Document, type PluginHook, type PluginServer, readHooks, readServers } from "./programs.ts";
import { type PluginAgent, type PluginSkill, type Prompt, readAgents, readCommands, readSkills } from "./prompts.ts";
import { Reader } from "./reader.ts";

const MANIFEST = ".claude-plugin/plugin.json";

/** All that a revision brings. */
export interface Contents {
  name: string;
  version: string;
  description: string;
  skills: PluginSkill[];
  commands: Prompt[];
  agents: PluginAgent[];
  hooks: PluginHook[];
  servers: PluginServer[];
  playbooks: { name: string; toml: string }[];
  ignored: Ignored[];
}

const pathsOrInline = z
  .unknown()
  .optional()
  .transform((value) => [value ?? []].flat());

const manifestSchema = z.looseObject({
  name: z
    .string()
    .regex(/^(?=.{1,64}$)[a-z\d]+(-[a-z\d]+)*$/, "must be up to 64 lower-case letters, digits and hyphens"),
  ...{ version: blurb, description: blurb },
  ...{ skills: pathsOrInline, commands: pathsOrInline, agents: pathsOrInline, playbooks: pathsOrInline },
  ...{ hooks: pathsOrInline, mcpServers: pathsOrInline },
});

/** The manifest's key, the usual path, and why it is of no use here. */
const UNHONOURED: [string | undefined, string | undefined, string][] = [
  ["lspServers", ".lsp.json", "Dutyroom edits no code, so it has no use for language servers."],
  ["outputStyles", "output-styles", "The config sets an agent's style, under instructions."],
  ["themes", "themes", "Dutyroom has no themes."],
  ["monitors", "monitors", "Background monitors are not run. Use a schedule."],
  ["workflows", "workflows", "Workflows are not run. Use a playbook."],
  ["settings", "settings.json", "A plugin changes no settings."],
  ["channels", undefined, "Channels are set in the config."],
  ["dependencies", undefined, "Other plugins are not installed along with it. Install each one."],
  [
    "userConfig",
    undefined,
    "Nobody is asked. Set each KEY as the variable CLAUDE_PLUGIN_OPTION_KEY under [plugins.NAME].",
  ],
  ["experimental", undefined, "Experimental parts are not supported."],
  [undefined, "bin", "Its programs are not put on the sandbox's PATH."],
];

/** A marketplace's `entry` names the plugin and adds to its manifest. Without a manifest, the usual folders count. */
export function readContents(snapshot: Snapshot, folderName: string, entry: Table = {}): Contents {
  const file = snapshot.files.get(MANIFEST);
  const own = file ? shaped(z.looseObject({}), parseJson(file.content, MANIFEST), MANIFEST) : {};
  const named = entry.name ?? own.name ?? folderName.toLowerCase().replace(/[^a-z\d]+/g, "-");
  const manifest = shaped(manifestSchema, { ...entry, ...own, name: named }, MANIFEST);
  const reader = new Reader(manifest.name, snapshot);

  type Key = "skills" | "commands" | "agents" | "playbooks" | "hooks" | "mcpServers";
  const given = (key: Key) => [...manifest[key], ...(own[key] ? pathsOrInline.parse(entry[key]) : [])];
  const pathsAmong = (values: unknown[]) =>
    values.flatMap((value) => (typeof value === "string" ? reader.declared(value) : []));
  /** Given paths take the place of the usual folder. */
  function paths(key: Key): string[] {
    if (given(key).some((value) => typeof value !== "string")) reader.ignore(`${MANIFEST}: ${key}`, "Give paths here.");
    return given(key).length > 0 ? [...new Set(pathsAmong(given(key)))] : [key];
  }
  /** Given files and inline tables add to the usual file. */
  const documents = (key: Key, usual: string): Document[] => [
    ...[...new Set([usual, ...pathsAmong(given(key))])]
      .filter((path) => reader.has(path))
      .map((path) => ({ where: path, read: () => reader.json(path) })),
    ...given(key).flatMap((inline) => (isTable(inline) ? { where: MANIFEST, read: () => inline } : [])),
  ];

  // Entries that share their marketplace's root each pick their own skills from it.
  const picksSkills = entry.skills !== undefined && /^\.\/?$/.test(String(entry.source));
  const usualSkills = picksSkills ? [] : [reader.has(SKILL_FILE) ? "" : "skills"];
  const parts = {
    skills: readSkills(reader, [...usualSkills, ...paths("skills")]),
    commands: readCommands(reader, paths("commands")),
    agents: readAgents(reader, paths("agents")),
    hooks: documents("hooks", "hooks/hooks.json").flatMap((document) => readHooks(reader, document)),
    servers: reader.distinct(documents("mcpServers", ".mcp.json").flatMap((document) => readServers(reader, document))),
    playbooks: reader.distinct(paths("playbooks").flatMap((path) => readPlaybooks(reader, path))),
  };
  for (const [key, path, reason] of UNHONOURED) {
    if (key && manifest[key]) reader.ignore(`${MANIFEST}: ${key}`, reason);
    else if (path && reader.under(path).length > 0) reader.ignore(path, reason);
  }
  if (Object.values(parts).every((found) => found.length === 0)) throw nothingToUse(reader);
  const { name, version, description } = manifest;
  return { name, version, description, ...parts, ignored: reader.ignored };
}

const readPlaybooks = (reader: Reader, path: string) =>
  reader
    .under(path)
    .filter((file) => file.endsWith(".toml"))
    .flatMap((file) =>
      reader.attempt(file, () => {
        const [name, toml] = [reader.qualify(posix.basename(file, ".toml")), reader.text(file)];
        parsePlaybook(name, toml, file);
        return [{ name, toml }];
      }),
    );

function nothingToUse(reader: Reader): Error {
  if (reader.has(".claude-plugin/marketplace.json") && !reader.has(MANIFEST))
    return badPlugin("This is a marketplace. Add it under [marketplaces] in the config, and install NAME@MARKETPLACE.");
  const reasons = reader.ignored.slice(0, 5).map(({ part, reason }) => `${part}: ${reason}`);
  const found = "It has no skill, command, agent, hook, MCP server or playbook that can be used here.";
  return badPlugin([found, ...(reasons.length > 0 ? reasons : ["Name the plugin's own folder."])].join(" "));
}
