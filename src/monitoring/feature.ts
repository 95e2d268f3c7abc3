import { defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { type MonitoringSettings, monitoringSchema } from "./config.ts";
import { traceSettings } from "./trace-settings.ts";

export const monitoringFeature = defineFeature({
  config: { monitoring: monitoringSchema.prefault({}) },
});

/** The SDK is loaded only for a collector. A platform may set OTEL_ variables for all, so a wrong one stops nothing. */
export async function traceIfWanted(runtime: Runtime, config: MonitoringSettings, role: string) {
  try {
    const settings = traceSettings(config, process.env);
    if (settings) return (await import("./traces.ts")).startTraces(runtime, settings, role);
  } catch (err) {
    runtime.log.error({ err }, "Traces are off");
  }
  return async () => {};
}
