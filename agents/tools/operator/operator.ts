import { z } from "zod";
import { duration, filePath, text } from "../../../core/config/fields.ts";
import { readableEnd, readableStart } from "../../../core/redact/cut.ts";
import { defineTool, type Tool, type ToolArgs, type ToolOutcome } from "../../../core/tools/tool.ts";
import { describeError } from "../../../core/util/errors.ts";
import { type ProcessResult, runProcess } from "../../../core/util/process.ts";
import { commandLike, environmentOf, identifier, variableKeys } from "../../toolbox/variables.ts";
import {
  fillCommand,
  misspeltPlaceholders,
  optionMakers,
  placeholdersIn,
  showCommand,
  type Values,
} from "./command-template.ts";
import { argumentSchema, isFreeText, parameterSchema } from "./operator-parameters.ts";

const MAX_OUTPUT_BYTES = 16_000_000;
const STDERR_LINES = 20;
/** A shell's exit codes for a program that it cannot run or find. */
const COULD_NOT_START = [126, 127];

export const operatorToolSchema = z
  .strictObject({
    description: text.describe("What the tool does and when to use it, for the model"),
    effect: z.enum(["read", "write"]).default("write").describe('"read" only if the command changes nothing'),
    command: commandLike('["systemctl", "status", "{name}"]').describe(
      "The program and its arguments; {name} stands for a parameter",
    ),
    parameters: z.record(identifier, parameterSchema).default({}).describe("The values that the model supplies"),
    timeout: duration.prefault("30s").describe("When the command and its children are killed"),
    ...variableKeys,
    cwd: filePath.optional().describe("The folder to run in"),
    run_on: text.optional().describe("Run only on a worker with this label"),
  })
  .superRefine(({ command, parameters }, context) => {
    const refuse = (message: string) => context.addIssue({ code: "custom", path: ["command"], message });
    if (placeholdersIn(command[0] ?? "").length > 0) {
      refuse("the program cannot be a placeholder; declare one tool for each program");
    }
    for (const { written, name } of misspeltPlaceholders(command, Object.keys(parameters))) {
      refuse(`${written} is not filled in, and the parameter ${name} is never used; did you mean {${name}}?`);
    }
  });

export type OperatorToolSettings = z.output<typeof operatorToolSchema>;

export function operatorTool(id: string, settings: OperatorToolSettings): Tool {
  return defineTool({
    name: id,
    description: settings.description,
    effect: settings.effect,
    parameters: argumentsSchema(settings),
    timeoutMs: settings.timeout,
    runOn: settings.run_on,
    async run(args, { signal, redact }) {
      const argv = fillCommand(settings.command, valuesOf(settings, args));
      const env = environmentOf(settings);
      try {
        const result = await runProcess({ argv, env, cwd: settings.cwd, maxOutputBytes: MAX_OUTPUT_BYTES, signal });
        return outcomeOf(
          { ...result, stdout: readableStart(result.stdout, redact), stderr: readableEnd(result.stderr, redact) },
          showCommand(argv),
          settings,
        );
      } catch (error) {
        signal.throwIfAborted();
        return { status: "failed", reason: describeError(error) };
      }
    },
  });
}

/** Every refusal lives here rather than in `run`, so that nobody is asked to approve a call that cannot run. */
function argumentsSchema(settings: OperatorToolSettings): z.ZodType<ToolArgs> {
  const shape = Object.entries(settings.parameters).map(([name, rules]) => [name, argumentSchema(rules)] as const);
  return z.strictObject(Object.fromEntries(shape)).superRefine((args, context) => {
    for (const name of optionMakers(settings.command, valuesOf(settings, args))) {
      const parameter = settings.parameters[name];
      if (!parameter || !isFreeText(parameter)) continue;
      const message = 'must not make an argument start with "-", which the program would read as an option';
      context.addIssue({ code: "custom", path: [name], message });
    }
  });
}

const valuesOf = ({ parameters }: OperatorToolSettings, args: ToolArgs): Values =>
  new Map(Object.keys(parameters).map((name) => [name, args[name]?.toString()]));

function outcomeOf(result: ProcessResult, command: string, { effect, parameters }: OperatorToolSettings): ToolOutcome {
  const { exitCode, killedBy, stdout, stderr } = result;
  const printed = stdout.text.trimEnd();
  const complaint = stderr.text.trim().split("\n").slice(-STDERR_LINES).join("\n");
  if (exitCode !== 0) {
    const ending = killedBy ? `was ended by ${killedBy}` : `exited with code ${exitCode}`;
    // Checks such as `systemctl is-active` fail with their answer on stdout.
    const reason = [`${command} ${ending}.`, printed, complaint].filter(Boolean).join("\n");
    // A command that ran, and either answered or was given values, may well work for the next caller.
    const ran = !killedBy && !COULD_NOT_START.some((code) => code === exitCode);
    const isHealthy = ran && (printed !== "" || Object.keys(parameters).length > 0);
    return { status: "failed", reason, fault: isHealthy ? "request" : undefined };
  }
  if (!printed && stdout.omittedBytes === 0) {
    const note = complaint && `\nOn stderr: ${complaint}`;
    if (effect === "read") return { status: "empty", searched: command + note };
    return { status: "ok", evidence: { text: `The command succeeded.${note}`, query: command } };
  }
  const partial =
    stdout.omittedBytes > 0
      ? `The last ${stdout.omittedBytes} bytes of output were left out. Narrow the arguments to see them.`
      : undefined;
  return { status: "ok", evidence: { text: printed, query: command, partial } };
}
