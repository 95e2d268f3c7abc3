import { randomBytes, randomUUID } from "node:crypto";
import { rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Address } from "../../core/chat/address.ts";
import { LEASE_MS } from "../../core/db/lease.ts";
import { sendError } from "../../core/http/errors.ts";
import { routesAbout, type Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { workingChats } from "../../gateway/outbox/monitoring.ts";
import { problemWithDatabase } from "../../ops/alerts/monitoring.ts";
import type { RoutingConfig } from "../../ops/incidents/config.ts";
import type { Config } from "../config.ts";
import { features } from "../open-features.ts";

const { forAnyone } = routesAbout("Server");
const STUCK_AFTER_MS = MINUTE_MS;
/** Postgres extends its log by 16 MiB at a time, and stops dead if it cannot. */
const LEAST_FREE_BYTES = 20 * 2 ** 20;

export interface Health {
  /** Alerts and messages can be stored, and so must go on being sent here, whatever else is wrong. */
  acceptsWork: boolean;
  problems: string[];
}

/** Anybody may ask, so those who ask at once share one look. A worker answers only for the database. */
export function healthOf(runtime: Runtime, config: Config, isGateway: boolean): () => Promise<Health> {
  const startedAt = performance.now();
  let underWay: Promise<Health> | undefined;

  async function look(): Promise<Health> {
    const ofFolder = isGateway ? await problemWithFolder(config.server.data_dir) : undefined;
    const fatal = (runtime.mode === "embedded" && ofFolder) || (await problemWithDatabase(runtime));
    if (fatal) return { acceptsWork: false, problems: [fatal] };
    const isStarting = performance.now() - startedAt < 2 * LEASE_MS;
    const ofPaging = isGateway ? await problemsWithPaging(runtime, config, isStarting) : [];
    return { acceptsWork: true, problems: [...(ofFolder ? [ofFolder] : []), ...ofPaging] };
  }

  return () => {
    underWay ??= look().finally(() => {
      underWay = undefined;
    });
    return underWay;
  };
}

async function problemsWithPaging(runtime: Runtime, config: RoutingConfig, isStarting: boolean): Promise<string[]> {
  const stuckBefore = later(runtime.clock.now(), -STUCK_AFTER_MS);
  const problems: (string | false)[] = [];
  for (const { health } of features) problems.push(...((await health?.(runtime, stuckBefore)) ?? []));
  const works = await workingChats(runtime, stuckBefore, isStarting);
  problems.push((await hasDeadEnd(runtime, config, works)) && "Some alerts would reach no chat that works.");
  return problems.filter((problem) => problem !== false);
}

/** Whether every target of some source, route, service, monitor or team is out of reach. */
async function hasDeadEnd({ db, clock, directory }: Runtime, config: RoutingConfig, works: (chat: Address) => boolean) {
  const routed = [
    ...Object.values(config.alert_routes),
    ...Object.values(config.services),
    ...Object.values(config.monitors),
  ]
    .map(({ deliver_to }) => deliver_to)
    .concat(Object.values(config.teams).map(({ chats }) => chats))
    .filter((targets) => targets.length > 0);
  const usual = Object.values(config.alert_sources).map(({ deliver_to }) =>
    deliver_to.length > 0 ? deliver_to : [...directory.admins(), ...routed.flat()],
  );
  for (const targets of [...usual, ...routed]) {
    if (!(await directory.resolve(db, targets, clock.now())).some(works)) return true;
  }
  return false;
}

/** The write finds quotas and read-only mounts, which free space does not show. */
export async function problemWithFolder(dataDir: string): Promise<string | undefined> {
  const probe = join(dataDir, `.probe-${randomUUID()}`);
  try {
    await writeFile(probe, randomBytes(8192));
    const { bavail, bsize } = await statfs(dataDir);
    return bavail * bsize < LEAST_FREE_BYTES ? "The disk of the data folder is full." : undefined;
  } catch (error) {
    return `The data folder does not take writes (${describeError(error).replace(/,.*/s, "")}).`;
  } finally {
    await rm(probe, { force: true }).catch(() => {});
  }
}

export function healthRoutes(server: Server, health: () => Promise<Health>): void {
  const answer = z.object({ status: z.string(), problems: z.array(z.string()).optional() });
  const probe = (summary: string) => forAnyone(summary, { response: { 200: answer } });
  server.get("/healthz", probe("Whether the process is alive"), async () => ({ status: "ok" }));
  server.get("/readyz", probe("Whether it can accept work"), async (_request, reply) => {
    const { acceptsWork, problems } = await health();
    if (!acceptsWork) return sendError(reply, 503, "store_unavailable", problems.join(" "));
    return problems.length > 0 ? { status: "degraded", problems } : { status: "ready" };
  });
}
