import type { AgentServices } from "../agents/agents.ts";
import type { AgentContribution } from "../agents/contribution.ts";
import type { Directory } from "../core/chat/directory.ts";
import { HELP_GROUPS, type ListedCommand } from "../core/commands/command.ts";
import type { Feature } from "../core/features/feature.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import type { Worded } from "../core/util/language.ts";
import type { Access } from "../gateway/access/access.ts";
import type { Reception } from "../gateway/api/said.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Config } from "./config.ts";
import { FEATURES } from "./features.ts";

/** All that a feature may ask of the process, beyond the runtime and the config. */
export interface Services extends AgentServices {
  configFiles: string[];
  /** A worker's has no connections. */
  gateway: Gateway;
  access: Access;
  reception: Reception;
  /** What `/status` says of the models and of disabled tables. */
  statusLines: Worded<string[]>;
  /** Those of the config, without any that plugins add. */
  agentNames: string[];
  hasModel: boolean;
  publicUrl?: string;
  /** Investigations that one worker runs at once. */
  workerPlaces: number;
}

export const features: readonly Feature<Config, Services, AgentContribution>[] = FEATURES;

export type OpenFeature = AgentContribution & Pick<Feature, "name" | "helpGroup">;

export const openFeatures = (runtime: Runtime, config: Config, services: Services): OpenFeature[] =>
  features.map(({ name, helpGroup, open }) => ({ name, helpGroup, ...open?.(runtime, config, services) }));

export const commandsOf = (opened: OpenFeature[]): ListedCommand[] =>
  HELP_GROUPS.flatMap((helpGroup) =>
    opened
      .flatMap((feature) => (feature.helpGroup === helpGroup && feature.commands) || [])
      .map((command) => ({ ...command, helpGroup })),
  );

export const warningsOf = (config: Config, directory: Directory): string[] =>
  features.flatMap(({ warnings }) => warnings?.(config, directory) ?? []);

export const retentionRules = features.flatMap(({ retention }) => retention ?? []);

export const featureMetrics = features.flatMap(({ metrics }) => metrics ?? []);
