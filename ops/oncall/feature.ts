import type { Runtime } from "../../core/runtime.ts";
import type { OpsConfig } from "../config.ts";
import type { Feature, Surroundings } from "../desk.ts";
import { onCallCommands } from "./commands.ts";
import { escalateWhenDue } from "./escalate.ts";
import { handOverWhenDue } from "./handover.ts";
import { onCallTools } from "./tools.ts";

export function onCallFeature(runtime: Runtime, config: OpsConfig, { publicUrl }: Surroundings): Feature {
  return {
    commands: onCallCommands(config.rotas, publicUrl),
    tools: onCallTools(runtime, config, publicUrl),
    startJobs() {
      handOverWhenDue(runtime, config);
      escalateWhenDue(runtime, config);
    },
  };
}
