import { defineFeature } from "../../core/features/feature.ts";
import type { ToolContribution } from "../toolbox/contribution.ts";
import { keepLargeResults, readResult } from "./results.ts";

export const historyFeature = defineFeature({
  open: (runtime): ToolContribution => ({
    tools: [readResult(runtime)],
    stages: { keepLargeResults: keepLargeResults(runtime) },
  }),
});
