import type { Contribution, Feature } from "../core/features/feature.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import type { Config } from "./config.ts";
import { FEATURES } from "./features.ts";

/** All that a feature may ask of the process, beyond the runtime and the config. */
export interface Services {
  hasModel: boolean;
  publicUrl?: string;
  /** Investigations that one worker runs at once. */
  workerPlaces: number;
}

export const features: readonly Feature<Config, Services>[] = FEATURES;

export type OpenFeature = Contribution & Pick<Feature, "name" | "helpGroup">;

export const openFeatures = (runtime: Runtime, config: Config, services: Services): OpenFeature[] =>
  features.map(({ name, helpGroup, open }) => ({ name, helpGroup, ...open?.(runtime, config, services) }));
