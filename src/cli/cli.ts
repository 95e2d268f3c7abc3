import { Command, CommanderError } from "commander";
import { didYouMean } from "../../core/config/suggest.ts";
import { packageVersion } from "../../core/db/package-root.ts";
import { UsageError } from "../../core/util/errors.ts";
import { FLAGS, type Flags, PAIR } from "./flags.ts";

type Load = () => Promise<{ run(flags: Flags, operands: string[]): Promise<void> }>;

/** Each is loaded only when it is run. An operand in `<>` is a file, or `-` for standard input. */
const COMMANDS: [usage: string, flags: (keyof Flags)[], summary: string, load: Load][] = [
  ["init", ["force"], "Write a first config", () => import("./init.ts")],
  ["serve", ["role"], "Run the server", () => import("./serve.ts")],
  [
    "ask [QUESTION...]",
    ["session", "incident", "agent", "json"],
    "Ask one question, about piped input if there is any. End with - to wait for all of it",
    () => import("./ask.ts"),
  ],
  ["chat", ["session", "incident", "agent"], "Talk in the terminal", () => import("./chat.ts")],
  ["acp", ["agent"], "Serve an editor on standard input", () => import("./acp.ts")],
  ["console", [], "Print a link that signs in to the console", () => import("./console-link.ts")],
  ["demo", [], "Watch a real fault being diagnosed", () => import("./demo.ts")],
  ["doctor", [], "Check everything that the config names", () => import("./doctor.ts")],
  ["topology", ["json"], "Show what diagnosis recognises in the sources", () => import("./topology.ts")],
  ["backup [FILE]", ["force"], "Save all data to one file", () => import("./backup.ts")],
  ["restore <FILE>", ["lostKey"], "Load a backup into an empty database", () => import("./restore.ts")],
  ["config check", [], "Check the configuration", () => import("./config-check.ts")],
  ["config reload", ["json"], "Have the running server apply the config files", () => import("./config-reload.ts")],
  ["config export", ["stored"], "Print people, teams, rotas and routes as TOML", () => import("./config-export.ts")],
  [
    "routes test [LABEL=VALUE...]",
    ["source", "at", "live", "json"],
    "Say where an alert with these labels would go, and whom it would wake",
    () => import("./routes-test.ts"),
  ],
  [
    "routes try [FILE]",
    ["json"],
    "Try the routes in a file, or the edited config, on recent alerts",
    () => import("./routes-try.ts"),
  ],
  [
    "import alertmanager <FILE>",
    ["receiver", "source"],
    "Turn Alertmanager's routes, inhibit rules and time intervals into TOML",
    () => import("./import-alertmanager.ts"),
  ],
  ["audit verify", ["json"], "Check the audit log for tampering", () => import("./audit-verify.ts")],
  ["mirror replay", ["session", "json"], "Print what was said and done, in order", () => import("./mirror-replay.ts")],
  [
    "analyze rca <METRICS.csv>",
    ["case", "at", "json"],
    "Rank the likely root causes",
    () => import("./analyze/rca.ts"),
  ],
  ["analyze logs <FILE>", ["lines", "json"], "Group log lines into patterns", () => import("./analyze/logs.ts")],
  ["analyze anomalies <SERIES.csv>", ["json"], "Find a series' unusual points", () => import("./analyze/anomalies.ts")],
  ["analyze gc <FILE>", ["json"], "Diagnose a JVM from its GC log", () => import("./analyze/gc.ts")],
  [
    "analyze forecast <SERIES.csv>",
    ["limit", "json"],
    "Say when a series will reach a limit",
    () => import("./analyze/forecast.ts"),
  ],
];

/** As it is typed after `dutyroom`. */
const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}`.trim() : "";

/** A group such as `analyze` is listed as the commands in it. */
const commandsIn = (group: Command): Command[] =>
  group.commands.flatMap((command) => (command.commands.length > 0 ? commandsIn(command) : command));

function addFlag(command: Command, name: keyof Flags): void {
  const [value, description] = FLAGS[name];
  const usage = `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()} ${value}`.trim();
  if (value === PAIR) command.option(usage, description, (pair, earlier: string[] = []) => [...earlier, pair]);
  else command.option(usage, description);
}

/** Turns the parser's complaint into a `UsageError` that ends in the command's help. */
function refuse(command: Command, error: CommanderError): never {
  if (error.exitCode === 0) throw error;
  const name = nameOf(command) || "dutyroom";
  const stray = command.args[command.registeredArguments.length];
  const typed = `${nameOf(command)} ${stray}`.trim();
  const known = commandsIn(command).map(nameOf);
  const hint = didYouMean(`${typed} ${command.args[1] ?? ""}`, known) || didYouMean(typed, known);
  const problems: Record<string, string> = {
    "commander.unknownCommand": `There is no command "${typed}".${hint}`,
    "commander.help": `${name} needs a command.`,
    "commander.unknownOption": `${name} does not take ${/'(.*)'/.exec(error.message)?.[1]}.`,
    "commander.excessArguments": `${name} does not take ${stray}.`,
    "commander.missingArgument": `${name} needs a file, or - for standard input.`,
  };
  throw new UsageError(`${problems[error.code] ?? error.message}\n\n${command.helpInformation().trimEnd()}`);
}

function buildProgram(): Command {
  const program = new Command("dutyroom")
    .version(packageVersion(), "--version", "Print the release")
    .helpOption("-h, --help", "Show this, or a command's own help")
    .configureOutput({ writeErr() {} })
    .configureHelp({
      showGlobalOptions: true,
      visibleCommands: commandsIn,
      subcommandTerm: (command) => `${nameOf(command)} ${command.usage().replace("[options]", "").trim()}`,
    });
  addFlag(program, "config");

  const refusing = (command: Command) => command.exitOverride((error) => refuse(command, error));
  const within = (group: Command, name: string) =>
    group.commands.find((known) => known.name() === name) ?? refusing(group.command(name));

  refusing(program);
  for (const [usage, flags, summary, load] of COMMANDS) {
    const [names = "", operand] = usage.split(/ (?=[<[])/);
    const command = names.split(" ").reduce(within, program).description(summary);
    if (operand) command.argument(operand);
    for (const flag of flags) addFlag(command, flag);
    command.action(async () => (await load()).run(command.optsWithGlobals(), command.args));
  }
  return program;
}

export async function runCli(args: string[]): Promise<void> {
  try {
    await buildProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    // The help or the version has been printed.
    if (!(error instanceof CommanderError)) throw error;
  }
}
