import { parseArgs } from "node:util";
import { didYouMean } from "../../core/config/suggest.ts";
import { packageVersion } from "../../core/db/package-root.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";

const FLAGS = {
  config: { type: "string" },
  role: { type: "string" },
  session: { type: "string" },
  incident: { type: "string" },
  agent: { type: "string" },
  case: { type: "string" },
  at: { type: "string" },
  limit: { type: "string" },
  lines: { type: "boolean" },
  force: { type: "boolean" },
  "lost-key": { type: "boolean" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;

export type Flags = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"];

interface Subcommand {
  usage: string;
  summary: string;
  /** Its one operand is a file, or `-` for standard input. */
  readsFile?: true;
  load(): Promise<{ run(flags: Flags, operands: string[]): Promise<void> }>;
}

const COMMANDS: Record<string, Subcommand> = {
  init: { usage: "[--force]", summary: "Write a first config", load: () => import("./init.ts") },
  serve: { usage: "[--role all|gateway|worker]", summary: "Run the server", load: () => import("./serve.ts") },
  ask: {
    usage: '"question" [-] [--session NAME | --incident N] [--agent NAME] [--json]',
    summary: "Ask one question, about piped input if there is any",
    load: () => import("./ask.ts"),
  },
  chat: {
    usage: "[--session NAME | --incident N] [--agent NAME]",
    summary: "Talk in the terminal",
    load: () => import("./chat.ts"),
  },
  acp: { usage: "[--agent NAME]", summary: "Serve an editor on standard input", load: () => import("./acp.ts") },
  console: { usage: "", summary: "Print a link that signs in to the console", load: () => import("./console-link.ts") },
  demo: { usage: "", summary: "Watch a real fault being diagnosed", load: () => import("./demo.ts") },
  doctor: { usage: "", summary: "Check everything that the config names", load: () => import("./doctor.ts") },
  topology: {
    usage: "[--json]",
    summary: "Show what diagnosis recognises in the sources",
    load: () => import("./topology.ts"),
  },
  backup: { usage: "[FILE] [--force]", summary: "Save all data to one file", load: () => import("./backup.ts") },
  restore: {
    usage: "FILE [--lost-key]",
    summary: "Load a backup into an empty database",
    readsFile: true,
    load: () => import("./restore.ts"),
  },
  "config check": { usage: "", summary: "Check the configuration", load: () => import("./config-check.ts") },
  "audit verify": {
    usage: "[--json]",
    summary: "Check the audit log for tampering",
    load: () => import("./audit-verify.ts"),
  },
  "mirror replay": {
    usage: "[--session ID] [--json]",
    summary: "Print what was said and done, in order",
    load: () => import("./mirror-replay.ts"),
  },
  "analyze rca": {
    usage: "METRICS.csv [--case CASE.json | --at TIME] [--json]",
    summary: "Rank the likely root causes",
    readsFile: true,
    load: () => import("./analyze/rca.ts"),
  },
  "analyze logs": {
    usage: "FILE [--lines] [--json]",
    summary: "Group log lines into patterns",
    readsFile: true,
    load: () => import("./analyze/logs.ts"),
  },
  "analyze anomalies": {
    usage: "SERIES.csv [--json]",
    summary: "Find the unusual points of a series",
    readsFile: true,
    load: () => import("./analyze/anomalies.ts"),
  },
  "analyze gc": {
    usage: "FILE [--json]",
    summary: "Diagnose a JVM from its GC log",
    readsFile: true,
    load: () => import("./analyze/gc.ts"),
  },
  "analyze forecast": {
    usage: "SERIES.csv --limit N [--json]",
    summary: "Say when a series will reach a limit",
    readsFile: true,
    load: () => import("./analyze/forecast.ts"),
  },
};

const USAGE_WIDTH = 46;

function helpLine(usage: string, summary: string): string {
  const gap = usage.length < USAGE_WIDTH ? "" : `\n  ${" ".repeat(USAGE_WIDTH)}`;
  return `  ${usage.padEnd(USAGE_WIDTH)}${gap}${summary}`;
}

const HELP = [
  "Usage: dutyroom COMMAND [--config FILE]",
  "",
  ...Object.entries(COMMANDS).map(([name, { usage, summary }]) => helpLine(`${name} ${usage}`, summary)),
].join("\n");

export async function runCli(args: string[]): Promise<void> {
  const { values: flags, positionals: words } = parse(args);
  if (flags.version) return console.log(packageVersion());
  if (flags.help || words[0] === "help") return console.log(HELP);

  const names = Object.keys(COMMANDS);
  const name = names.find((known) => known.split(" ").every((word, at) => words[at] === word));
  const command = COMMANDS[name ?? ""];
  if (!name || !command) {
    const typed = words.slice(0, 2).join(" ");
    const hint = didYouMean(typed, names) || didYouMean(words[0] ?? "", names);
    throw new UsageError(typed ? `There is no command "${typed}".${hint}\n\n${HELP}` : HELP);
  }
  const operands = words.slice(name.split(" ").length);
  const strayFlag = Object.keys(flags).find((flag) => flag !== "config" && !command.usage.includes(`--${flag}`));
  const takesFile = command.readsFile || command.usage.startsWith("[FILE]");
  const strayOperand = command.usage.startsWith('"') ? undefined : operands[takesFile ? 1 : 0];
  const stray = strayFlag ? `--${strayFlag}` : strayOperand;
  const usage = `Usage: dutyroom ${name} ${command.usage}${name.startsWith("analyze") ? "" : " [--config FILE]"}`;
  if (stray) throw new UsageError(`${name} does not take ${stray}.\n${usage}`);
  if (command.readsFile && !operands[0])
    throw new UsageError(`${name} needs a file, or - for standard input.\n${usage}`);
  await (await command.load()).run(flags, operands);
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    throw new UsageError(`${describeError(error).split(". ")[0]}.\n\n${HELP}`);
  }
}
