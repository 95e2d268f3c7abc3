import { setTimeout as sleep } from "node:timers/promises";
import { collectDefaultMetrics, Registry } from "prom-client";
import { ping } from "../../core/db/catalogue.ts";
import { packageVersion } from "../../core/db/package-root.ts";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import { backlogOf } from "../../core/metrics/backlog.ts";
import type { FeatureMetrics, Scrape } from "../../core/metrics/feature-metrics.ts";
import { instrumentsIn } from "../../core/metrics/instruments.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { type ActivityConfig, countActivity } from "./activity.ts";

/** Well inside the 10 s that Prometheus allows a scrape by default. */
const DATABASE_PATIENCE_MS = 3 * SECOND_MS;

let ofProcess: Registry | undefined;

/** Begun by the first scrape, because they sample the event loop from then on. */
function processMetrics(): Registry {
  if (ofProcess) return ofProcess;
  ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess });
  // Gauges that are named like counters, which promtool objects to.
  for (const kind of ["handles", "requests", "resources"]) ofProcess.removeSingleMetric(`nodejs_active_${kind}_total`);
  return ofProcess;
}

type MetricsConfig = ActivityConfig & { worker: { concurrency: number } };

/** One process's Prometheus metrics. The database is asked only during a scrape. */
export class Metrics {
  readonly #activity = new Registry();
  readonly #requests = instrumentsIn(this.#activity).counter("http_requests", "Requests answered", "route", "status");
  readonly #version = packageVersion();
  readonly #runtime: Runtime;
  readonly #config: MetricsConfig;
  readonly #role: string;
  readonly #ofFeatures: FeatureMetrics[];
  #reading: Promise<Registry | undefined> | undefined;

  constructor(runtime: Runtime, config: MetricsConfig, role: string, ofFeatures: FeatureMetrics[]) {
    this.#ofFeatures = ofFeatures;
    this.#runtime = runtime;
    this.#config = config;
    this.#role = role;
    const instruments = instrumentsIn(this.#activity);
    countActivity(instruments, runtime, config);
    for (const own of ofFeatures) own.count?.(instruments, runtime);
  }

  /** `route` is the pattern, such as `/alerts/:id`, since a path is the sender's to choose. */
  countRequest(route: string, status: number): void {
    this.#requests.inc({ route, status });
  }

  async scrape(): Promise<string> {
    // Scrapes share a reading, so they do not pile up on a database that hangs.
    this.#reading ??= this.#askDatabase().finally(() => (this.#reading = undefined));
    const stored = await Promise.race([this.#reading, sleep(DATABASE_PATIENCE_MS, undefined, { ref: false })]);
    const health = this.#health(stored !== undefined);
    return Registry.merge([health, this.#activity, ...(stored ? [stored] : []), processMetrics()]).metrics();
  }

  async #askDatabase(): Promise<Registry | undefined> {
    const { db, log } = this.#runtime;
    try {
      // Workers are many, and would only repeat what a gateway says.
      return await (this.#role === "worker"
        ? ping(db).then(() => new Registry())
        : readStored(this.#runtime, this.#ofFeatures));
    } catch (err) {
      if (!isStoreUnavailable(err)) log.error({ err }, "Could not read metrics from the database");
      return undefined;
    }
  }

  #health(databaseAnswered: boolean): Registry {
    const { mode, bus, background, disabled } = this.#runtime;
    const registry = new Registry();
    const { gauge, counter } = instrumentsIn(registry);
    const role = this.#role;
    gauge("info", "Always 1", "version", "mode", "role").set({ version: this.#version, mode, role }, 1);
    gauge("database_up", "Whether the database answered this scrape").set(Number(databaseAnswered));
    if (mode === "cluster") gauge("redis_up", "Whether Redis is connected").set(Number(bus.isConnected()));
    if (role !== "gateway") gauge("worker_places", "worker.concurrency").set(this.#config.worker.concurrency);
    gauge("config_disabled_tables", "Tables of the config that are left out for want of a secret").set(disabled.length);
    const failures = counter("background_failures", "Failed turns of a background job", "name");
    const failing = gauge("background_failing", "Whether a background job failed its last turn", "name");
    for (const { name, failedTurns, isFailing } of background.health()) {
      failures.inc({ name }, failedTurns);
      failing.set({ name }, Number(isFailing));
    }
    return registry;
  }
}

/**
 * What the database says, the same from every gateway. Each reading has a registry of its own, so a figure that could
 * not be read is absent and never stale. One query at a time leaves the other connections to the work.
 */
async function readStored({ db, directory, clock }: Runtime, ofFeatures: FeatureMetrics[]): Promise<Registry> {
  const [registry, now] = [new Registry(), clock.now()];
  const { gauge } = instrumentsIn(registry);
  const depth = gauge("queue_depth", "What waits in a queue", "queue", "channel");
  const age = gauge("queue_oldest_age_seconds", "How long the oldest has waited", "queue", "channel");
  const queue: Scrape["queue"] = async (labels, waiting) => {
    const backlog = "table" in waiting ? await backlogOf(db, waiting, now) : waiting;
    depth.set(labels, backlog.depth);
    age.set(labels, backlog.oldestSeconds);
  };
  for (const own of ofFeatures) await own.read?.({ db, directory, now, gauge, queue });
  return registry;
}
