import type { Job } from "../../core/runtime/background.ts";
import { sourcesIn } from "./monitored.ts";
import type { AlertsConfig } from "./senders/registry.ts";

/** Where a test alert comes from when it names no source. No table can have this name. */
export const NO_SOURCE = "dutyroom.test";

export const WAKE_ALERT_JOBS = "alerts:wake";

/** A gateway with no alert source leaves incidents to the others, until somebody sends a test alert. */
export const onceAlertsCanCome = (config: AlertsConfig, jobs: Job[]): Job[] =>
  sourcesIn(config).length > 0 ? jobs : jobs.map((job) => ({ ...job, wakesOn: WAKE_ALERT_JOBS }));
