import type { Runtime } from "../../core/runtime/runtime.ts";
import type { AlertsConfig } from "./senders/registry.ts";

/** Where a test alert comes from when it names no source. No table can have this name. */
export const NO_SOURCE = "dutyroom.test";

export const WAKE_ALERT_JOBS = "alerts:wake";

/** With no alert source there is nothing to poll for, until somebody sends a test alert. */
export function onceAlertsCanCome({ bus }: Runtime, config: AlertsConfig, startJobs: () => void): void {
  let isStarted = Object.keys(config.alert_sources).length > 0;
  if (isStarted) startJobs();
  bus.subscribe("nudge", ({ job }) => {
    if (isStarted || job !== WAKE_ALERT_JOBS) return;
    isStarted = true;
    startJobs();
  });
}
