import type { DestinationStream } from "pino";
import { type AgentServices, attachFeatures, openAgentServices } from "../agents/agents.ts";
import { ANNOUNCE_LABELS } from "../agents/guard/job-worker.ts";
import { voidUnderWay } from "../agents/guard/restored.ts";
import { DEFAULT_AGENT } from "../agents/roster/config.ts";
import { agentNames } from "../agents/roster/members.ts";
import type { Roster } from "../agents/roster/roster.ts";
import { lowerWaitingTasks } from "../agents/teams/restored.ts";
import { type Handler, startWorker } from "../agents/worker/worker.ts";
import { openChannel } from "../channels/registry.ts";
import { watchAuditLog } from "../core/audit/anchor.ts";
import { awaitMissingKey, takeUpRestore } from "../core/backup/first-start.ts";
import { retentionJobs } from "../core/retention/sweep.ts";
import type { ProcessRole } from "../core/runtime/background.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { type Clock, systemClock } from "../core/util/clock.ts";
import { UsageError } from "../core/util/errors.ts";
import type { Worded } from "../core/util/language.ts";
import { authorise, openAccess } from "../gateway/access/access.ts";
import type { Keys } from "../gateway/access/keys.ts";
import type { SignIns } from "../gateway/access/sign-ins.ts";
import { bodyLimitWithUploads, type Reception } from "../gateway/api/said.ts";
import type { ChannelEntry } from "../gateway/connections/connection.ts";
import { openGateway } from "../gateway/gateway.ts";
import type { Config, Settings } from "./config.ts";
import { agentSchema } from "./features.ts";
import { healthOf, healthRoutes } from "./health/health.ts";
import { sendHeartbeats } from "./health/heartbeat.ts";
import { serveOpenApi } from "./http/openapi.ts";
import { addApi, createServer, type Listening, listen } from "./http/server.ts";
import { Metrics } from "./monitoring/metrics.ts";
import { metricsRoutes } from "./monitoring/routes.ts";
import { traceIfWanted } from "./monitoring/trace-if-wanted.ts";
import { commandsOf, featureMetrics, openFeatures, retentionRules } from "./open-features.ts";
import { openRuntime } from "./open-runtime.ts";
import { endRemovedAccess } from "./removed-people.ts";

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

export interface App extends AgentServices {
  runtime: Runtime;
  keys: Keys;
  signIns: SignIns;
  /** What its worker does with an input. */
  handler: Handler;
  /** Absent for a worker with no `health_port`. */
  url?: string;
  stop(): Promise<void>;
}

/** Wires one process. Whatever has started is stopped in reverse order, also when a later part fails to start. */
export async function startApp(settings: Settings, { role, clock = systemClock, logTo }: AppOptions): Promise<App> {
  if ((role === "gateway" || role === "worker") && !settings.cluster) {
    throw new UsageError(`--role ${role} needs cluster mode. Set DUTYROOM_DATABASE_URL and DUTYROOM_REDIS_URL.`);
  }
  const roles = ROLES[role];
  const visiting = role === "visitor";
  const config = visiting ? { ...settings.config, channels: {}, alert_sources: {} } : settings.config;
  const stops: (() => Promise<unknown>)[] = [];
  const stop = async () => {
    for (const step of stops.splice(0).reverse()) await step();
  };
  try {
    const runtime = await openRuntime(settings, { clock, logTo, roles }, stops);
    await awaitMissingKey(runtime);
    await takeUpRestore(runtime, config.server.data_dir, async (tx, underWay) => {
      await voidUnderWay(tx, underWay);
      await lowerWaitingTasks(tx);
    });
    const metrics = new Metrics(runtime, config, role, featureMetrics);
    if (!visiting) stops.push(await traceIfWanted(runtime, config.monitoring, role));
    if (!visiting) stops.push(await watchAuditLog(runtime, config.server.data_dir));
    const access = openAccess(runtime, settings);
    const agents = openAgentServices(runtime, config, agentSchema.parse({}));
    const isGateway = role !== "worker";
    const gateway = await openGateway(runtime, {
      channels: isGateway ? channelsOf(config) : [],
      commands: () => commands,
      routes: config.routes,
      agents: agentNames(config),
      defaultAgent: DEFAULT_AGENT,
      maxAttachmentBytes: config.delivery.max_attachment_bytes,
    });
    const reception: Reception = {
      runtime,
      gateway,
      agents: agents.roster.agents,
      bodyLimit: bodyLimitWithUploads(config.server.max_body_bytes, gateway),
    };
    const features = openFeatures(runtime, config, {
      ...agents,
      configFiles: settings.files,
      gateway,
      access,
      reception,
      statusLines: statusLines(settings, agents.roster),
      agentNames: agentNames(config),
      hasModel: agents.roster.models.size > 0,
      publicUrl: config.server.public_url,
      workerPlaces: config.worker.concurrency,
    });
    const handler = attachFeatures(runtime, config, agents, features);
    const commands = commandsOf(features);

    const health = healthOf(runtime, config, isGateway);
    if (roles.includes("gateway")) await endRemovedAccess(runtime);
    for (const { stop } of features) if (stop) stops.push(stop);
    stops.push(() => runtime.background.windDown());
    runtime.background.add(
      ...features.flatMap(({ jobs = [] }) => jobs),
      ...retentionJobs(runtime, config.retention, config.server.data_dir, retentionRules),
      ...sendHeartbeats(runtime, config, health),
    );
    if (role !== "gateway") stops.push(startWorker(runtime, config.worker, handler));
    // Other workers refuse a call for one of this worker's labels until it has announced them.
    await runtime.background.runNow(ANNOUNCE_LABELS);
    // A worker has a port of its own, or none, so that it can share a host and a config with a gateway.
    const port = isGateway ? config.server.port : config.worker.health_port;
    let server: Listening | undefined;
    if (port !== undefined) {
      const http = createServer(runtime, config.server.max_body_bytes);
      if (isGateway) serveOpenApi(http);
      healthRoutes(http, health);
      metricsRoutes(http, metrics, config.monitoring, access.keys);
      if (isGateway)
        addApi(
          http,
          authorise(access, clock),
          features.flatMap(({ routes }) => routes ?? []),
        );
      server = await listen(http, config.server.host, port);
      stops.push(server.close);
    }
    return { runtime, keys: access.keys, signIns: access.signIns, ...agents, handler, url: server?.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const channelsOf = ({ channels, server: { public_url } }: Config): ChannelEntry[] =>
  Object.entries(channels).map(([id, settings]) => ({
    id,
    settings,
    callbackUrl: public_url && `${public_url}/channels/${id}`,
    open: (host) => openChannel(settings, host),
  }));

const statusLines =
  ({ disabled }: Settings, { agents }: Roster): Worded<string[]> =>
  (t) => [
    ...[...agents.values()].map(({ name, models, settings }) => {
      const inUse = settings.acp
        ? t("external", "外部智能体")
        : models.map(({ modelId }) => modelId).join(", ") || t("no model", "未配置模型");
      return t(`Agent ${name}: ${inUse}`, `智能体 ${name}：${inUse}`);
    }),
    ...disabled.map(({ section, id, reason }) =>
      t(`Disabled ${section}.${id}: ${reason}`, `已停用 ${section}.${id}：${reason}`),
    ),
  ];
