import { didYouMean, nearest } from "../../core/config/suggest.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Policy } from "./config.ts";
import { parametersOf } from "./identity.ts";

export const argumentsOf = (tool: Tool): string[] => Object.keys(parametersOf(tool).properties);

/** The arguments that a rule names and none of its tools takes, each with a sentence that says so. */
export function misspeltArguments(policy: Policy, tools: Tool[]): Map<string, string> {
  const toolsFor = (glob: string) => tools.filter(({ name }) => matchesGlob(glob, name));
  const taken = policy.tools.flatMap(toolsFor).flatMap(argumentsOf);
  // Otherwise a tool that is disabled, or whose server is down, may be the one that takes it.
  const knowsAll = taken.length > 0 && policy.tools.every((glob) => !glob.startsWith("*") && toolsFor(glob).length > 0);
  return new Map(
    Object.keys(policy.args)
      .filter((name) => !taken.includes(name) && (knowsAll || isSlipFor(name, taken)))
      .map((name) => [name, `None of its tools takes the argument "${name}".${didYouMean(name, taken)}`]),
  );
}

/** `name` is an argument in its own right, and no slip for `namespace`. */
function isSlipFor(name: string, taken: string[]): boolean {
  const meant = nearest(name, taken);
  return meant !== undefined && Math.abs(meant.length - name.length) <= 1;
}
