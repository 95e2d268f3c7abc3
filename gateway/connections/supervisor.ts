import { setTimeout as sleep } from "node:timers/promises";
import { ChannelError } from "../../core/chat/channel.ts";
import { Lease } from "../../core/db/lease.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { backoffMs, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import type { SendSettings } from "../outbox/transmitter.ts";
import { Sender } from "../outbox/sender.ts";
import { channelLeaseName } from "./health.ts";
import type { Line } from "./connection.ts";

/** A connection that lasted this long was healthy, so the next failure starts the backoff afresh. */
const STEADY_MS = MINUTE_MS;
/** Slow enough to stay under Discord's thousand logins a day. */
const LONGEST_WAIT_MS = 2 * MINUTE_MS;

/**
 * Runs a channel in whichever gateway holds its lease. One owner keeps each chat in order, sees the whole of a rate
 * limit, and suits platforms that allow one connection. Callbacks over HTTP need no lease and reach any gateway.
 */
export function supervise(runtime: Runtime, line: Line, settings: SendSettings): () => Promise<void> {
  const name = channelLeaseName(line.id);
  const lease = new Lease(runtime.db, name);
  let shift: { sender: Sender; ending: AbortController; connection: Promise<void> } | undefined;
  let stopped = false;

  async function endShift(): Promise<void> {
    const ended = shift;
    shift = undefined;
    // Some platforms send through the connection, so it outlives the last send.
    await ended?.sender.stop();
    ended?.ending.abort();
    await Promise.race([ended?.connection, sleep(5 * SECOND_MS, undefined, { ref: false })]);
  }

  runtime.background.add({
    name,
    everyMs: SECOND_MS,
    async run() {
      if (stopped) return;
      // Another gateway may have run the channel meanwhile, so nothing held in memory can be trusted.
      if (!lease.held) await endShift();
      if (!(await lease.hold()) || stopped) return endShift();
      if (!shift) {
        line.health.takeOver();
        const ending = new AbortController();
        const connection = stayConnected(runtime, line, ending.signal);
        shift = { sender: new Sender(runtime, line, lease, settings), ending, connection };
      }
      line.health.save();
      await shift.sender.sweep();
    },
  });

  return async () => {
    stopped = true;
    await endShift();
    await lease.release();
  };
}

async function stayConnected({ log }: Runtime, { id, channel, health }: Line, signal: AbortSignal): Promise<void> {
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
