import type { DestinationStream } from "pino";
import type { AgentServices } from "../agents/agents.ts";
import { ANNOUNCE_LABELS } from "../agents/guard/job-worker.ts";
import { type Handler, startWorker } from "../agents/worker/worker.ts";
import { retentionJobs } from "../core/retention/sweep.ts";
import type { ProcessRole } from "../core/runtime/background.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { type Clock, systemClock } from "../core/util/clock.ts";
import { UsageError } from "../core/util/errors.ts";
import { authorise } from "../gateway/access/access.ts";
import type { Keys } from "../gateway/access/keys.ts";
import type { SignIns } from "../gateway/access/sign-ins.ts";
import { watchAuditLog } from "../gateway/audit/watch.ts";
import type { Settings } from "./config.ts";
import { healthOf, healthRoutes } from "./health/health.ts";
import { sendHeartbeats } from "./health/heartbeat.ts";
import { addApi, serve } from "./http/server.ts";
import { LiveConfig } from "./live/live-config.ts";
import { traceIfWanted } from "./monitoring/feature.ts";
import { Metrics } from "./monitoring/metrics.ts";
import { metricsRoutes } from "./monitoring/routes.ts";
import { featureMetrics, openFeatures, retentionRules } from "./open-features.ts";
import { openRuntime, takeUpBackup } from "./open-runtime.ts";

export const PROCESS_ROLES = ["all", "gateway", "worker"] as const;

export interface AppOptions {
  /** A `visitor` serves one command line: it connects to no platform, and runs only that command's own messages. */
  role: (typeof PROCESS_ROLES)[number] | "visitor";
  clock?: Clock;
  logTo?: DestinationStream;
}

const ROLES: Record<AppOptions["role"], ProcessRole[]> = {
  all: ["gateway", "worker"],
  gateway: ["gateway"],
  worker: ["worker"],
  visitor: [],
};

const WITHHELD_FROM_VISITOR = { channels: {}, alert_sources: {}, monitors: {} };

export interface App extends AgentServices {
  runtime: Runtime;
  keys: Keys;
  signIns: SignIns;
  /** What its worker does with an input. */
  handler: Handler;
  /** Absent for a worker with no `health_port`. */
  url?: string;
  live: LiveConfig;
  stop(): Promise<void>;
}

/** Starts one process. Whatever has started is stopped in reverse order, also when a later part fails to start. */
export async function startApp(given: Settings, { role, clock = systemClock, logTo }: AppOptions): Promise<App> {
  const roles = ROLES[role];
  if (roles.length === 1 && !given.cluster) {
    throw new UsageError(`--role ${role} needs cluster mode. Set DUTYROOM_DATABASE_URL and DUTYROOM_REDIS_URL.`);
  }
  // Its own copies, since they change in place.
  const config = { ...given.config, ...(role === "visitor" && WITHHELD_FROM_VISITOR) };
  const settings = { ...given, config, disabled: [...given.disabled] };
  const [dataDir, hasApi] = [config.server.data_dir, role !== "worker"];
  const stops: (() => Promise<unknown>)[] = [];
  const stop = async () => {
    for (const step of stops.splice(0).reverse()) await step();
  };
  try {
    const runtime = await openRuntime(settings, { clock, logTo, roles }, stops);
    const { background } = runtime;
    const live = new LiveConfig(runtime, given, config, role === "visitor" ? WITHHELD_FROM_VISITOR : {});
    await live.open();
    await takeUpBackup(runtime, dataDir);
    const metrics = new Metrics(runtime, config, role, featureMetrics);
    if (roles.length > 0) {
      stops.push(await traceIfWanted(runtime, config.monitoring, role));
      stops.push(await watchAuditLog(runtime, dataDir));
    }

    const { opened, reopen, access, agents, handler } = await openFeatures(runtime, settings, hasApi, live);
    const health = healthOf(runtime, config, hasApi);
    await live.start();
    stops.push(...opened.map((feature) => async () => feature.stop?.()), () => background.windDown());
    background.add(
      ...opened.flatMap(({ jobs = [] }) => jobs),
      ...retentionJobs(runtime, config.retention, dataDir, retentionRules),
      ...sendHeartbeats(runtime, config, health),
      ...(roles.length > 0 ? [live.job] : []),
    );
    live.reopen = reopen;
    if (role !== "gateway") stops.push(startWorker(runtime, config.worker, handler));
    // Other workers refuse a call for one of this worker's labels until it has announced them.
    await background.runNow(ANNOUNCE_LABELS);

    // A worker has a port of its own, or none, so that it can share a host and a config with a gateway.
    const port = hasApi ? config.server.port : config.worker.health_port;
    const server =
      port === undefined
        ? undefined
        : await serve(runtime, { ...config.server, port }, (root) => {
            if (hasApi) addApi(root, authorise(access, clock), opened);
            healthRoutes(root, health);
            metricsRoutes(root, metrics, config.monitoring, access.keys);
          });
    if (server) stops.push(server.close);
    return { runtime, keys: access.keys, signIns: access.signIns, ...agents, handler, live, url: server?.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
