import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { ChannelError } from "../../core/chat/channel.ts";
import type { Lease } from "../../core/db/lease.ts";
import { outbox } from "../../core/outbox/tables.ts";
import type { Job } from "../../core/runtime/background.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { backoffMs, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import type { Connection } from "./connection.ts";
import { channelLeaseName } from "./health.ts";

/** A connection that lasted this long was healthy, so the next failure starts the backoff afresh. */
const STEADY_MS = MINUTE_MS;
/** Slow enough to stay under Discord's thousand logins a day. */
const LONGEST_WAIT_MS = 2 * MINUTE_MS;

interface Sender {
  keepTime(): Promise<void>;
  sweep(): Promise<void>;
  stop(): Promise<void>;
}

/**
 * Runs a channel in whichever gateway holds its lease. One owner keeps each chat in order, sees the whole of a rate
 * limit, and suits platforms that allow one connection. Callbacks over HTTP need no lease and reach any gateway.
 */
export function supervise(
  runtime: Runtime,
  connection: Connection,
  startSender: (lease: Lease) => Sender,
): { jobs: Job[]; stop(): Promise<void> } {
  const name = channelLeaseName(connection.id);
  const lease = runtime.background.leases.named(name);
  let running: { sender: Sender; ending: AbortController; receiving: Promise<void> } | undefined;
  let stopped = false;

  async function stopRunning(): Promise<void> {
    const ended = running;
    running = undefined;
    // Some platforms send through the connection, so it outlives the last send.
    await ended?.sender.stop();
    ended?.ending.abort();
    await Promise.race([ended?.receiving, sleep(5 * SECOND_MS, undefined, { ref: false })]);
  }

  const owning: Job = {
    name,
    role: "gateway",
    everyMs: SECOND_MS,
    async run() {
      if (stopped) return;
      // Another gateway may have run the channel meanwhile, so nothing held in memory can be trusted.
      if (!lease.held) await stopRunning();
      if (!(await lease.hold()) || stopped) return stopRunning();
      if (!running) {
        connection.health.takeOver();
        const ending = new AbortController();
        const receiving = stayConnected(runtime, connection, ending.signal);
        running = { sender: startSender(lease), ending, receiving };
        void runtime.background.runNow(sweeping.name);
      }
      connection.health.save();
      await running.sender.keepTime();
    },
  };

  const sweeping: Job = {
    name: `${name}:sweep`,
    role: "gateway",
    when: sql`exists (select from ${outbox} where ${outbox.state} = 'pending' and ${outbox.channel} = ${connection.id})`,
    run: async () => running?.sender.sweep(),
  };

  async function stop() {
    stopped = true;
    await stopRunning();
    await lease.release();
  }

  return { jobs: [owning, sweeping], stop };
}

async function stayConnected(
  { log }: Runtime,
  { id, channel, health }: Connection,
  signal: AbortSignal,
): Promise<void> {
  if (!channel.connect) return;
  health.set("receiving", "connecting");
  for (let tries = 0; !signal.aborted; ) {
    const startedAt = performance.now();
    let leastWaitMs = 0;
    try {
      await channel.connect(signal, () => {
        log.info({ channel: id }, "Connected");
        health.set("receiving", "ok");
      });
    } catch (err) {
      if (signal.aborted) return;
      log.warn({ err, channel: id }, "The connection failed; reconnecting");
      health.fail("receiving", err);
      if (err instanceof ChannelError) leastWaitMs = err.retryAfterMs ?? 0;
    }
    tries = performance.now() - startedAt > STEADY_MS ? 0 : tries + 1;
    const waitMs = Math.max(leastWaitMs, tries === 0 ? 0 : backoffMs(tries, 250, LONGEST_WAIT_MS));
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
}
