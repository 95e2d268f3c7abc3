import type { RunHooks } from "./run/hooks.ts";
import type { ToolContribution } from "./toolbox/contribution.ts";
import type { Claim } from "./worker/claim.ts";

/** What a feature adds to the agents, beyond what any feature may. */
export interface AgentContribution extends ToolContribution {
  hooks?: RunHooks;
  /** Called about once a second for each input that this worker is handling. */
  whileHandling?(claim: Claim): Promise<void>;
}
