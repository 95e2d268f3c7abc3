import type { Command } from "../core/chat/command.ts";
import type { Runtime } from "../core/runtime.ts";
import type { Tool } from "../core/tool.ts";
import { handleDeliveries } from "./alerts/deliveries.ts";
import { onceAlertsCanCome } from "./alerts/wake.ts";
import { pageForLostWatchdogs } from "./alerts/watchdog.ts";
import { changesFeature } from "./changes/feature.ts";
import type { OpsConfig } from "./config.ts";
import { playbooksFeature } from "./diagnosis/feature.ts";
import { askAroundSilences } from "./incidents/after-silence.ts";
import { incidentsFeature } from "./incidents/feature.ts";
import { followConfig } from "./incidents/follow-config.ts";
import { investigateWorstFirst } from "./incidents/investigations.ts";
import { reviewWhenDue } from "./incidents/review/review.ts";
import { inspectionFeature } from "./inspection/feature.ts";
import { onCallFeature } from "./oncall/feature.ts";
import { schedulesFeature } from "./schedules/feature.ts";
import { silencesFeature } from "./silences/feature.ts";
import { sourceTools } from "./sources/registry.ts";

/** What a part of ops offers to people and to agents, and what it does by itself. */
export interface Feature {
  commands?: Command[];
  tools?: Tool[];
  /** Called in the gateway role only, so that pages survive dead workers. */
  startJobs?(): void;
}

/** What ops needs to know of the other sections of the config. */
export interface Surroundings {
  hasModel: boolean;
  publicUrl?: string;
  /** Investigations that one worker runs at once. */
  workerPlaces: number;
}

export type Desk = Required<Feature>;

export function assembleDesk(runtime: Runtime, config: OpsConfig, around: Surroundings): Desk {
  const features = [
    incidentsFeature,
    silencesFeature,
    onCallFeature,
    changesFeature,
    inspectionFeature,
    playbooksFeature,
    schedulesFeature,
  ].map((open) => open(runtime, config, around));
  return {
    commands: features.flatMap(({ commands = [] }) => commands),
    tools: [...sourceTools(config.sources, runtime.clock), ...features.flatMap(({ tools = [] }) => tools)],
    startJobs() {
      onceAlertsCanCome(runtime, config, () => {
        followConfig(runtime, config);
        pageForLostWatchdogs(runtime, config);
        handleDeliveries(runtime, config);
        askAroundSilences(runtime, config);
        reviewWhenDue(runtime, config);
        investigateWorstFirst(runtime, config, around.workerPlaces);
      });
      for (const feature of features) feature.startJobs?.();
    },
  };
}
