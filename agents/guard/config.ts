import { z } from "zod";
import { type ConfigOf, duration, tablesOf, text } from "../../core/config/fields.ts";
import type { OperatorToolSettings } from "../tools/operator/operator.ts";

/** Tightest first. */
export const DECISIONS = ["deny", "ask", "allow"] as const;

const mode = z.enum(["manual", "auto_safe", "yolo"]);
const someOf = <Item extends z.ZodType>(item: Item) => z.array(item).min(1, "must list at least one, or be left out");

const policySchema = z.strictObject({
  decision: z.enum(DECISIONS).describe("Of several rules that match, the tightest wins"),
  tools: z.array(text).min(1, 'must list at least one name, or "*"').describe("Names or globs"),
  args: z
    .record(
      text,
      z.union(
        [z.string().transform((glob) => [glob]), someOf(z.string())],
        "must be a glob in quotes, or a list of them",
      ),
    )
    .default({})
    .describe("Each argument named here must match its glob, or one of its globs"),
  agents: someOf(text).optional().describe("Names or globs. Default: every agent"),
  roles: someOf(z.enum(["viewer", "operator", "admin"]))
    .optional()
    .describe("The asker's exact role. Default: every role"),
  reason: text.optional().describe("Told to whoever is denied"),
});

export type Policy = z.output<typeof policySchema>;

const advisorSchema = z.strictObject({
  mode: z
    .enum(["off", "lightweight", "full"])
    .default("off")
    .describe("lightweight reviews writes that reach beyond the workspace; full reviews every call"),
  profile: text.optional().describe("The model that reviews. Default: the agent's own"),
  instructions: z.string().default("").describe("Your own rules on what to veto; layers concatenate"),
  timeout: duration.prefault("30s").describe("How long one review may take"),
});

export const guardSections = {
  advisor: advisorSchema.prefault({}),
  policies: tablesOf(policySchema),
  approvals: z
    .strictObject({
      mode: mode.default("auto_safe").describe("What happens to a write that no policy matches"),
      expires_after: duration.prefault("15m").describe("When an unanswered request becomes a no"),
      two_person: z.boolean().default(false).describe("Two different operators must approve"),
    })
    .prefault({}),
};

/** An approval of one of the team's own `tools` lapses when its program changes. */
export type GuardConfig = ConfigOf<typeof guardSections> & { tools: Record<string, OperatorToolSettings> };

/** Keys of an `[agents.*]` table. */
export const guardAgentKeys = {
  approval_mode: mode.optional().describe("Default: mode under [approvals]"),
};

declare module "../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof guardAgentKeys> {}
}
