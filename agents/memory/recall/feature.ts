import type { Contribution } from "../../../core/features/feature.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { KnowledgeConfig } from "../knowledge/config.ts";
import { recallCommand } from "./command.ts";
import { indexTheMirror } from "./indexer.ts";
import { recallTool } from "./tool.ts";

export const recallFeature = defineFeature({
  name: "recall",
  helpGroup: "agent",
  open: (runtime, config: KnowledgeConfig): Contribution => ({
    tools: [recallTool(runtime, config)],
    commands: [recallCommand],
    jobs: [indexTheMirror(runtime)],
  }),
});
