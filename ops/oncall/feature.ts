import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import { onCallCommands } from "./commands.ts";
import { type OnCallConfig, onCallSections } from "./config.ts";
import { handOverWhenDue } from "./handover.ts";
import { onCallRoutes } from "./routes.ts";
import { overrides, rotaStates } from "./tables.ts";
import { onCallTools } from "./tools.ts";

export const onCallFeature = defineFeature({
  config: onCallSections,
  checkConfig,
  retention: {
    sweep: { ofIncidents: [byAge("incidents", overrides.until)] },
    kept: { presentState: [rotaStates] },
  },
  helpGroup: "incidents",
  reopens: true,
  open,
});

function open(
  runtime: Runtime,
  config: OnCallConfig & RoutingConfig,
  { publicUrl }: { publicUrl?: string },
): Contribution {
  return {
    commands: onCallCommands(config.rotas, publicUrl),
    tools: onCallTools(runtime, config, publicUrl),
    routes: (server) => onCallRoutes(server, runtime, config, publicUrl),
    jobs: [...(Object.keys(config.rotas).length > 0 ? [handOverWhenDue(runtime, config)] : [])],
  };
}

function checkConfig(config: OnCallConfig, check: References, directory: Directory): void {
  const problemWithTarget = (target: string) => directory.problemWithTarget(target);
  const problemWithPerson = (name: string) => problemWithTarget(`person:${name}`);
  for (const [id, { people, overrides, deliver_to }] of Object.entries(config.rotas)) {
    check.each(["rotas", id, "people"], people, problemWithPerson);
    check.each(["rotas", id, "deliver_to"], deliver_to, problemWithTarget);
    for (const [at, { person }] of overrides.entries())
      check.each(["rotas", id, "overrides", at, "person"], person, problemWithPerson);
  }
}
