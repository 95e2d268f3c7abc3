import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { incidentCommands } from "./commands.ts";
import { incidentTools } from "./tools.ts";

export const incidentsFeature = defineFeature({ name: "incidents", helpGroup: "incidents", open });

function open(runtime: Runtime, config: OpsConfig, { hasModel }: { hasModel: boolean }): Contribution {
  return { commands: incidentCommands(config, hasModel), tools: incidentTools(runtime, config) };
}
