import type { Contribution } from "../../core/features/feature.ts";
import type { Objection, Reviewer, ToolSource, ToolStage } from "./call.ts";

/** Every call passes through all of these, outermost first. Safety rests on the order, so no feature chooses its place. */
export const TOOL_STAGES = [
  "keepLargeResults",
  // Sees whatever the stages within refuse or change.
  "audit",
  // May change the arguments, so it comes before anything rules on them.
  "hooks",
  "askersRights",
  "decide",
  "breakers",
  "place",
] as const;

/** What a feature may add to the toolbox, beside the `tools` that every agent has. */
export interface ToolContribution extends Contribution {
  toolsFor?: ToolSource;
  /** The names that `toolsFor` may give, on any worker, where they are known beforehand. */
  toolNames?: string[];
  stages?: Partial<Record<(typeof TOOL_STAGES)[number], ToolStage>>;
  /** About a call that a tool makes by itself. */
  objection?: Objection;
  /** Asked before people are. */
  reviewRequest?: Reviewer;
}
