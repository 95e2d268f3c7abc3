import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Roster } from "../roster/roster.ts";
import { cost, type DailyBudgets } from "./cost-command.ts";
import { usageRoutes } from "./routes.ts";
import { dailyUsage, usage } from "./tables.ts";

export const usageFeature = defineFeature({
  retention: {
    sweep: { records: [byAge("usage", usage.at, isAtRest(usage.sessionId)), byAge("usage", dailyUsage.day)] },
  },
  helpGroup: "agent",
  open: (runtime, { limits }: { limits: DailyBudgets }, { roster }: { roster: Roster }): Contribution => ({
    commands: [cost(limits)],
    routes: (server) => usageRoutes(server, runtime, limits, roster),
  }),
});
