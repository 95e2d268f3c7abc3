import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { onCallCommands } from "./commands.ts";
import { escalateWhenDue } from "./escalate.ts";
import { handOverWhenDue } from "./handover.ts";
import { onCallTools } from "./tools.ts";

export const onCallFeature = defineFeature({ name: "oncall", helpGroup: "incidents", open });

function open(runtime: Runtime, config: OpsConfig, { publicUrl }: { publicUrl?: string }): Contribution {
  return {
    commands: onCallCommands(config.rotas, publicUrl),
    tools: onCallTools(runtime, config, publicUrl),
    startGatewayJobs() {
      handOverWhenDue(runtime, config);
      escalateWhenDue(runtime, config);
    },
  };
}
