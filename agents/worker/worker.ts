import { setTimeout as sleep } from "node:timers/promises";
import { KeyedPool } from "../../core/bus/keyed-pool.ts";
import { RENEW_MS } from "../../core/db/lease.ts";
import { finds } from "../../core/runtime/background.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { withTrace } from "../../core/util/log.ts";
import { Claim, Interrupted, unclaimedSessions } from "./claim.ts";
import type { WorkerConfig } from "./feature.ts";

const FLUSH_LEASES_FOR_MS = 5 * SECOND_MS;
const SWEPT_AT_ONCE = 1000;

export interface Handler {
  /** Must end with `claim.finish`, or throw. */
  handle(claim: Claim): Promise<void>;
  /** Called about once a second for each input that is being handled. */
  meanwhile(claim: Claim): Promise<unknown>;
}

/** Takes sessions that have work, one input at a time. The returned function stops it gracefully. */
export function startWorker(runtime: Runtime, settings: WorkerConfig, handler: Handler): () => Promise<void> {
  const { bus, log, background } = runtime;
  const claims = new Map<string, Claim>();
  /** Child sessions' runs, such as investigations. They have as many places again, so that questions need not wait. */
  const aside = new Set<Promise<void>>();
  const startedAt = performance.now();
  let stopping = false;

  async function look(sessionId: string): Promise<void> {
    // An input that kills the process is the first that its successor takes, and each such try must be counted.
    const flush = performance.now() - startedAt < FLUSH_LEASES_FOR_MS;
    const claim = stopping || claims.has(sessionId) ? undefined : await Claim.take(runtime, sessionId, { flush });
    if (!claim) return;
    if (!claim.session.parentId || aside.size >= settings.concurrency) return work(claim);
    const run = work(claim)
      // A wake-up that came meanwhile found the session taken.
      .then(() => void pool.run(sessionId), complain)
      .finally(() => aside.delete(run));
    aside.add(run);
  }

  async function work(claim: Claim): Promise<void> {
    const sessionId = claim.session.id;
    claims.set(sessionId, claim);
    try {
      await withTrace(claim.entry.traceId, () => handler.handle(claim));
      // To the back of the queue, so that one busy session cannot keep a place to itself.
      if (claim.more) void pool.run(sessionId);
    } catch (err) {
      if (!(err instanceof Interrupted)) throw err;
      log.warn({ err, sessionId, traceId: claim.entry.traceId }, "Left a run for another worker to resume");
      if (stopping) await claim.release();
    } finally {
      claims.delete(sessionId);
    }
  }

  const complain = (err: unknown) => log.error({ err }, "Could not handle a session; it will be taken up again");
  const pool = new KeyedPool(settings.concurrency, look, complain);
  const idle = () => pool.idle().then(() => Promise.all(aside));
  const stopWaking = bus.onWake((sessionId) => pool.run(sessionId), settings.concurrency);

  // A signal can be lost or arrive late, so it only prompts a look at what the database says.
  bus.subscribe("stop", ({ sessionId }) => {
    if (claims.has(sessionId)) void background.runNow("worker:renew");
  });
  background.add({
    name: "worker:renew",
    everyMs: RENEW_MS,
    run: () => Promise.all([...claims.values()].map((claim) => claim.renew())),
  });
  background.add({
    name: "worker:acknowledge",
    everyMs: SECOND_MS,
    async run() {
      for (const claim of [...claims.values()]) await handler.meanwhile(claim);
    },
  });
  // Goes straight to this worker's pool, so work continues with Redis down.
  background.add({
    name: "worker:sweep",
    role: "worker",
    when: finds(unclaimedSessions(runtime, 1)),
    async run() {
      if (stopping) return;
      for (const { id } of await unclaimedSessions(runtime, SWEPT_AT_ONCE)) void pool.run(id);
    },
  });

  return async () => {
    stopping = true;
    const wakingStopped = stopWaking();
    await Promise.race([idle(), sleep(settings.shutdown_grace, undefined, { ref: false })]);
    for (const claim of claims.values()) claim.interrupt("this worker is shutting down");
    await Promise.all([idle(), wakingStopped]);
  };
}
