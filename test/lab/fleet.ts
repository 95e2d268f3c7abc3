import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { freePort } from "../support/daemon.ts";
import { requireProgram } from "../support/programs.ts";
import type { Cast } from "./cast.ts";
import { startHaproxy } from "./haproxy.ts";
import type { Fault } from "./services/faults.ts";
import type { ServiceSettings } from "./services/service.ts";
import { type Stage, says, together } from "./stage.ts";
import { startCache, startDatabase } from "./stores.ts";
import { startTls } from "./tls.ts";
import { startNodeExporter } from "./volume.ts";

const SERVICE = fileURLToPath(new URL("services/service.js", import.meta.url));
const [OLD_VERSION, NEW_VERSION] = ["1.8.0", "1.9.0"];
const ORDER_EVERY_MS = 100;

/** What the guilty service must be or have for the fault to be possible. */
export type Trait = "jvm" | "replicas" | "volume" | "tls";

/** The software whose metrics are all that shows the fault: HAProxy, the stores' exporters or the blackbox exporter. */
type SeenThrough = "haproxy" | "exporters" | "probes";

export interface Build {
  trait?: Trait;
  /** Absent where Dutyroom also has each service's own metrics and log, and may connect to the stores. */
  seenThrough?: SeenThrough;
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/** The system under watch, with steady load on its front door. */
export async function startFleet(stage: Stage, cast: Cast, { trait, seenThrough }: Build) {
  const [database, cache, node, tls] = await together([
    startDatabase(stage),
    startCache(stage),
    startNodeExporter(stage),
    startTls(stage),
  ]);
  const ownerOf = (thing: Trait) => (trait === thing ? cast.guilty : cast.bystander);
  const isGuiltyWith = (thing: Trait, name: string) => trait === thing && name === cast.guilty;
  const logOf = (name: string) => stage.path(`${name}.log`);
  const ports: Record<string, number[]> = {};
  for (const name of Object.keys(cast.calls)) {
    ports[name] = await Promise.all(Array.from({ length: isGuiltyWith("replicas", name) ? 3 : 1 }, freePort));
  }
  const portsOf = (name: string) => ports[name] ?? [];
  const urlOf = (name: string, instance = 0) => `http://127.0.0.1:${portsOf(name)[instance % portsOf(name).length]}`;
  const backends = Object.fromEntries(cast.inner.map((name) => [name, portsOf(name)]));
  const proxy = seenThrough === "haproxy" ? await startHaproxy(stage, backends) : undefined;

  function startInstance(name: string, port: number, release?: Partial<ServiceSettings>) {
    if (isGuiltyWith("jvm", name)) return startJvm(stage, [`${port}`, OLD_VERSION, logOf(name)]);
    const settings: ServiceSettings = {
      name,
      port,
      version: OLD_VERSION,
      logFile: logOf(name),
      peers: Object.fromEntries((cast.calls[name] ?? []).map((peer) => [peer, proxy?.doors[peer] ?? portsOf(peer)])),
      postgresUrl: name === cast.databaseUser ? database.url : undefined,
      redisUrl: name === cast.cacheUser ? cache.url : undefined,
      volume: name === ownerOf("volume") ? node.volume : undefined,
      ...release,
    };
    return stage.start(process.execPath, [SERVICE, JSON.stringify(settings)], { isReady: says("Ready") });
  }

  const instances = await together(
    Object.keys(ports).flatMap((name) =>
      portsOf(name).map(async (port) => ({ name, ...(await startInstance(name, port)) })),
    ),
  );
  let order = 0;
  const load = setInterval(() => {
    for (const name of order++ % 5 === 0 ? [cast.front, cast.neighbour] : [cast.front]) {
      // A failed order shows in the services' own metrics.
      fetch(`${urlOf(name, order)}/orders/${order}`).catch(() => {});
    }
  }, ORDER_EVERY_MS);
  stage.onClear(() => clearInterval(load));

  return {
    database,
    cache,
    node: { ...node, service: ownerOf("volume") },
    tls: { ...tls, service: ownerOf("tls") },
    proxy,
    seenThrough,
    ports,
    urlOf,
    logOf,
    inject: async (name: string, fault: Fault | "retain", instance = 0) =>
      void (await fetch(`${urlOf(name, instance)}/fault/${fault}`)),
    kill: (name: string) => instances.find((instance) => instance.name === name)?.stop(),
    /** Replaces the service's first instance with a new process, and returns its version. */
    async release(name: string, hasBug: boolean) {
      await startInstance(name, portsOf(name)[0] ?? 0, { version: NEW_VERSION, replaces: true, hasBug });
      return NEW_VERSION;
    },
  };
}

async function startJvm(stage: Stage, args: string[]) {
  const javac = realpathSync(requireProgram("java"));
  const source = resolve("test/lab/services/Service.java");
  await promisify(execFile)(javac, ["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-d", stage.folder, source]);
  const heap = ["-Xms64m", "-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
  const flags = [...heap, "-Dsun.net.httpserver.nodelay=true", "-cp", stage.folder];
  return stage.start(join(dirname(javac), "java"), [...flags, "Service", ...args], { isReady: says("Ready") });
}
