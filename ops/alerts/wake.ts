import type { Job } from "../../core/runtime/background.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { AlertsConfig } from "./senders/registry.ts";

/** Where a test alert comes from when it names no source. No table can have this name. */
export const NO_SOURCE = "dutyroom.test";

export const WAKE_ALERT_JOBS = "alerts:wake";

/** A gateway with no alert source leaves incidents to the others, until somebody sends a test alert. */
export function onceAlertsCanCome({ bus, background }: Runtime, config: AlertsConfig, jobs: Job[]): Job[] {
  if (Object.keys(config.alert_sources).length > 0) return jobs;
  bus.subscribe("nudge", ({ job }) => job === WAKE_ALERT_JOBS && background.add(...jobs.splice(0)));
  return [];
}
