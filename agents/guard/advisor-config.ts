import { z } from "zod";
import { duration, text } from "../../core/config/fields.ts";

export const advisorSchema = z.strictObject({
  mode: z
    .enum(["off", "lightweight", "full"])
    .default("off")
    .describe("lightweight reviews writes that reach beyond the workspace; full reviews every call"),
  profile: text.optional().describe("The model that reviews. Default: the agent's own"),
  instructions: z.string().default("").describe("Your own rules on what to veto; layers concatenate"),
  timeout: duration.prefault("30s").describe("How long one review may take"),
});
