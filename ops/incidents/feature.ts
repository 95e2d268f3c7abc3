import type { Runtime } from "../../core/runtime.ts";
import type { OpsConfig } from "../config.ts";
import type { Feature, Surroundings } from "../desk.ts";
import { incidentCommands } from "./commands.ts";
import { incidentTools } from "./tools.ts";

export function incidentsFeature(runtime: Runtime, config: OpsConfig, { hasModel }: Surroundings): Feature {
  return { commands: incidentCommands(config, hasModel), tools: incidentTools(runtime, config) };
}
