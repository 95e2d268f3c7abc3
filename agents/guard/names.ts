import { didYouMean } from "../../core/config/suggest.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Log } from "../../core/util/log.ts";
import { mayBeOfPlugin, mayMatchToolOf } from "../tools/mcp/foreign-tool.ts";
import type { GuardConfig } from "./config.ts";
import { misspeltArguments } from "./misspelt.ts";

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
