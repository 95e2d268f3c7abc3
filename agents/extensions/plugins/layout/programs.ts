import { z } from "zod";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import { HOOK_EVENTS, type HookEvent } from "../../hooks/config.ts";
import { badPlugin, shaped } from "./formats.ts";
import type { Reader } from "./reader.ts";
import { ourToolName, serverId } from "./tool-names.ts";

export interface PluginHook {
  event: HookEvent;
  /** Our names or globs. Absent where the event is not about a tool. */
  matcher?: string[];
  /** Its matcher names tools only as Dutyroom does, so its script expects those names too. */
  native?: boolean;
  /** A line for the shell, unless there are `args`. */
  command: string;
  args?: string[];
  timeoutMs: number;
}

/** As written: its variables are filled in where it runs. */
export type PluginServer = { name: string } & z.output<typeof serverSchema>;

/** JSON from a file of the plugin or from its manifest. */
export interface Document {
  where: string;
  read(): unknown;
}

const table = z.record(z.string(), z.unknown());
const texts = z.record(z.string(), z.string()).default({});

const groupsSchema = z.array(z.object({ matcher: z.string().optional(), hooks: z.array(table) }));

const hookSchema = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  timeout: z.number().positive().max(3600).default(60),
});

const serverSchema = z
  .object({
    type: z.enum(["stdio", "http", "streamable-http", "sse"]).optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: texts,
    url: z.string().min(1).optional(),
    headers: texts,
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), "needs either command or url");

/** The entries of a document, which may or may not be wrapped in `key`. */
const entriesOf = (reader: Reader, { where, read }: Document, key: string) =>
  reader.attempt(where, () => {
    const all = shaped(table, read(), where);
    return Object.entries(shaped(table, all[key] ?? all, where));
  });

export const readHooks = (reader: Reader, document: Document): PluginHook[] =>
  entriesOf(reader, document, "hooks").flatMap(([written, groups]) => {
    const part = `${document.where}: ${written}`;
    const event = HOOK_EVENTS.find((known) => known === written);
    if (!event) return reader.ignore(part, `There is no such event here, only ${HOOK_EVENTS.join(", ")}.`);
    return reader
      .attempt(part, () => shaped(groupsSchema, groups, "It"))
      .flatMap(({ matcher, hooks }) =>
        hooks.flatMap((hook) => reader.attempt(part, () => [readHook(reader, part, event, matcher || "*", hook)])),
      );
  });

function readHook(reader: Reader, part: string, event: HookEvent, matcher: string, hook: Record<string, unknown>) {
  if (hook.type !== "command") throw badPlugin(`Only hooks of type "command" are run.`);
  const unsupported = ["if", "async", "asyncRewake"].find((key) => hook[key]);
  if (unsupported) throw badPlugin(`The key "${unsupported}" is not supported, so the hook is not run.`);
  if (hook.shell === "powershell") throw badPlugin("Hooks are run by sh.");
  if (event === "SessionStart" && !/\*|startup/.test(matcher)) throw badPlugin('A session starts only as "startup".');
  if (event === "PermissionRequest")
    reader.ignore(`${part}: allow`, "A plugin's hook may deny a call, but cannot approve one in place of people.");

  const { command, args, timeout } = shaped(hookSchema, hook, "The hook");
  const read: PluginHook = { event, command, args, timeoutMs: Math.ceil(timeout * SECOND_MS) };
  if (!["PreToolUse", "PermissionRequest", "PostToolUse"].includes(event)) return read;
  const names = matcher
    .replace(/^\^?\(?|\)?\$?$/g, "")
    .split(/[|,]/)
    .map((name) => name.trim());
  const tools = names.flatMap(
    (name) => ourToolName(name) ?? reader.ignore(`${part}: ${name}`, "It names no tool that exists here."),
  );
  if (tools.length === 0) throw badPlugin("Its matcher fits no tool here. Use names or globs joined by |.");
  return { ...read, matcher: tools, native: names.every((name) => name !== "*" && ourToolName(name) === name) };
}

export const readServers = (reader: Reader, document: Document): PluginServer[] =>
  entriesOf(reader, document, "mcpServers").flatMap(([name, server]) => {
    const part = `${document.where}: ${name}`;
    return reader.attempt(part, () => {
      const settings = shaped(serverSchema, server, "The server");
      for (const key of Object.keys(table.parse(server)).filter((key) => !Object.hasOwn(serverSchema.shape, key)))
        reader.ignore(`${part}: ${key}`, "This key of a server is not supported.");
      return [{ name: serverId(reader.plugin, name), ...settings }];
    });
  });

const quoted = (word: string) => (/^[\w@%+=:,./${}-]+$/.test(word) ? word : JSON.stringify(word));

/** Spells out what could hide or reorder part of a command in a reader's eyes. */
const visible = (line: string) => line.replace(/[^\P{C}\n\t]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

export const showHook = ({ command, args }: PluginHook): string =>
  visible(args ? [command, ...args].map(quoted).join(" ") : command);

export function showServer({ command, args, env, url, headers }: PluginServer): string {
  const lines =
    command === undefined
      ? [url, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)]
      : [
          [...Object.entries(env).map((pair) => pair.map(quoted).join("=")), ...[command, ...args].map(quoted)].join(
            " ",
          ),
        ];
  return visible(lines.join("\n"));
}
