import { didYouMean } from "../../core/config/suggest.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Parts } from "../agents.ts";
import { mayBeOfPlugin } from "../extensions/plugins/layout/tool-names.ts";
import { mayMatchToolOf } from "../tools/mcp/foreign-tool.ts";
import { misspeltArguments } from "./misspelt.ts";

/** A rule that names nothing is only logged: its tool may be disabled. */
export function checkToolNames({ runtime, config, agents }: Parts, tools: Tool[], otherNames: string[]): void {
  // A server's tools are not known until it has started.
  const sourceIds = Object.keys({ ...config.mcp_servers, ...config.apis });
  const mayBeDiscovered = (glob: string) => sourceIds.some((id) => mayMatchToolOf(id, glob));
  for (const [id, policy] of Object.entries(config.policies)) {
    const check = (noun: string, globs: string[], names: string[]) => {
      for (const glob of globs.filter(
        (glob) => !mayBeOfPlugin(glob) && !names.some((name) => matchesGlob(glob, name)),
      )) {
        runtime.log.error(
          `[policies.${id}] names no ${noun} with "${glob}", so that will ${policy.decision} nothing.${didYouMean(glob, names)}`,
        );
      }
    };
    check(
      "tool",
      policy.tools.filter((glob) => !mayBeDiscovered(glob)),
      [...tools.map(({ name }) => name), ...otherNames],
    );
    check("agent", policy.agents ?? [], [...agents.keys()]);
    if (policy.tools.some(mayBeDiscovered)) continue;
    const effect = policy.decision === "allow" ? "allows nothing" : "holds for any value";
    for (const why of misspeltArguments(policy, tools).values())
      runtime.log.error(`[policies.${id}] ${effect}. ${why}`);
  }
}
