import { didYouMean, nearest } from "../../core/config/suggest.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Log } from "../../core/util/log.ts";
import { mayBeOfPlugin, mayMatchToolOf } from "../tools/mcp/foreign-tool.ts";
import type { GuardConfig, Policy } from "./config.ts";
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

export type ToolSourceConfig = Record<"mcp_servers" | "apis", object>;

/** A rule that names nothing is only logged: its tool may be disabled. */
export function checkToolNames(
  log: Log,
  config: GuardConfig & ToolSourceConfig,
  agents: string[],
  tools: Tool[],
  otherNames: string[],
): void {
  // A server's tools are not known until it has started.
  const sourceIds = Object.keys({ ...config.mcp_servers, ...config.apis });
  const mayBeDiscovered = (glob: string) => sourceIds.some((id) => mayMatchToolOf(id, glob));
  for (const [id, policy] of Object.entries(config.policies)) {
    const check = (noun: string, globs: string[], names: string[]) => {
      for (const glob of globs.filter(
        (glob) => !mayBeOfPlugin(glob) && !names.some((name) => matchesGlob(glob, name)),
      )) {
        log.error(
          `[policies.${id}] names no ${noun} with "${glob}", so that will ${policy.decision} nothing.${didYouMean(glob, names)}`,
        );
      }
    };
    check(
      "tool",
      policy.tools.filter((glob) => !mayBeDiscovered(glob)),
      [...tools.map(({ name }) => name), ...otherNames],
    );
    check("agent", policy.agents ?? [], agents);
    if (policy.tools.some(mayBeDiscovered)) continue;
    const effect = policy.decision === "allow" ? "allows nothing" : "holds for any value";
    for (const why of misspeltArguments(policy, tools).values()) log.error(`[policies.${id}] ${effect}. ${why}`);
  }
}
