import { type ConfigOf, tablesOf } from "../../../core/config/fields.ts";
import { type Contribution, defineFeature } from "../../../core/features/feature.ts";
import { operatorTool, operatorToolSchema } from "./operator.ts";

const LONGEST_NAME = 64;

const config = { tools: tablesOf(operatorToolSchema) };

export const operatorToolsFeature = defineFeature({
  config,
  checkConfig({ tools }: ConfigOf<typeof config>, check) {
    for (const id of Object.keys(tools)) {
      check.report(["tools", id], id.length > LONGEST_NAME && `must be at most ${LONGEST_NAME} characters long.`);
    }
  },
  open: (_runtime, { tools }: ConfigOf<typeof config>): Contribution => ({
    tools: Object.entries(tools).map(([id, settings]) => operatorTool(id, settings)),
  }),
});
