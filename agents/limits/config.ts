import { z } from "zod";
import { type ConfigOf, duration, text } from "../../core/config/fields.ts";

const tokens = z.int().positive();
const dollars = z.number().positive();

export const limitSections = {
  limits: z
    .strictObject({
      daily_tokens: tokens.default(500_000_000).describe("Tokens in a UTC day, in all"),
      daily_usd: dollars.default(200).describe("US dollars in a UTC day, in all"),
      person_daily_tokens: tokens.default(250_000_000).describe("Tokens in a UTC day for one person, key or schedule"),
      person_daily_usd: dollars.default(100).describe("US dollars in a UTC day for one person, key or schedule"),
      alert_daily_tokens: tokens.default(320_000_000).describe("Tokens in a UTC day for all alerts' investigations"),
      alert_daily_usd: dollars.default(120).describe("US dollars in a UTC day for all alerts' investigations"),
      parallel_reads: z.int().positive().default(8).describe("Read tools at once in one run"),
      tool_failures: z.int().positive().default(5).describe("Failures in a row after which a tool is rested"),
      tool_rest: duration.prefault("30s").describe("How long a failing tool is rested before it is tried again"),
      tool_timeouts: z.record(text, duration).default({}).describe("By tool name or glob; the first match counts"),
    })
    .prefault({}),
};

export type LimitsConfig = ConfigOf<typeof limitSections>;

/** Keys of an `[agents.*]` table. */
export const limitAgentKeys = {
  max_steps: z.int().positive().default(30).describe("Rounds of tool calls before it has to answer"),
  max_repeats: z.int().min(2).default(5).describe("Times in a row that a call, or a short cycle of calls, may be made"),
  max_run_time: duration.prefault("10m").describe("How long one run may last"),
  max_run_tokens: tokens.default(2_000_000).describe("Tokens in one run"),
  max_run_usd: dollars.default(5).describe("US dollars in one run"),
  daily_tokens: tokens.default(400_000_000).describe("Tokens in a UTC day for this agent"),
  daily_usd: dollars.default(150).describe("US dollars in a UTC day for this agent"),
};

declare module "../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof limitAgentKeys> {}
}
