import type { Contribution } from "../../core/features/feature.ts";
import { defineFeature } from "../../core/features/feature.ts";
import type { DailyBudgets } from "./cost-command.ts";
import { cost } from "./cost-command.ts";

export const usageFeature = defineFeature({
  name: "usage",
  helpGroup: "agent",
  open: (_runtime, { limits }: { limits: DailyBudgets }): Contribution => ({ commands: [cost(limits)] }),
});
