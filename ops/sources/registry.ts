import { z } from "zod";
import { type ConfigOf, tablesOf } from "../../core/config/fields.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Clock } from "../../core/util/clock.ts";
import { redisSource } from "./databases/redis/source.ts";
import { databaseSource } from "./databases/source.ts";
import { forgeSource } from "./git/source.ts";
import { hostTools } from "./host/tools.ts";
import { kubernetesSource } from "./kubernetes/source.ts";
import { gcLogSource } from "./logs/gc/source.ts";
import { logSource } from "./logs/source.ts";
import { alertmanagerSource } from "./metrics/alertmanager/source.ts";
import { prometheusSource } from "./metrics/prometheus/source.ts";
import { traceSource } from "./traces/source.ts";

export const SOURCES = [
  prometheusSource,
  alertmanagerSource,
  logSource,
  gcLogSource,
  traceSource,
  kubernetesSource,
  forgeSource,
  databaseSource,
  redisSource,
] as const;

const [first, ...others] = SOURCES;

/** One `[sources.*]` table. */
export const sourceSchema = z.discriminatedUnion("type", [first.schema, ...others.map(({ schema }) => schema)]);

export const sourceSections = { sources: tablesOf(sourceSchema) };

export type SourcesConfig = ConfigOf<typeof sourceSections>;
export type SourceSettings = z.output<typeof sourceSchema>;

/** The host's tools, and those of the sources that are configured. */
export function sourceTools(sources: Record<string, SourceSettings>, clock: Clock): Tool[] {
  const named = Object.entries(sources).map(([id, settings]) => ({ ...settings, id }));
  return [...hostTools, ...SOURCES.flatMap((type) => type.tools(named, clock))];
}
