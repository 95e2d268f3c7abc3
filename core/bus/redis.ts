import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import { MINUTE_MS, SECOND_MS } from "../util/clock.ts";
import type { Log } from "../util/log.ts";
import type { Bus } from "./bus.ts";
import type { Signal } from "./signals.ts";
import { createSubscribers } from "./subscribers.ts";

const QUEUE = "wake";
const PATIENCE_MS = 2 * SECOND_MS;

const TIMEOUTS = {
  connectTimeout: 5 * SECOND_MS,
  keepAlive: 10 * SECOND_MS,
  disconnectTimeout: 100,
} satisfies RedisOptions;

/** Commands fail instead of piling up while Redis is away, or is connected but silent. */
const UNBUFFERED = {
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  socketTimeout: 10 * SECOND_MS,
} satisfies RedisOptions;

export async function openRedisBus(url: string, prefix: string, log: Log): Promise<Bus> {
  const complain = atMostOnceAMinute((err) =>
    log.warn({ err }, "Redis failed. Nothing is lost, but work waits for the sweepers until it recovers"),
  );
  let closed = false;
  // BullMQ copies a connection, and does not close a copy that never connected: it would keep the process alive.
  const retryStrategy = (attempt: number) => (closed ? null : Math.min(attempt * 100, SECOND_MS));
  const connect = (options: RedisOptions) =>
    new Redis(url, { ...TIMEOUTS, retryStrategy, ...options }).on("error", complain);
  const sender = connect(UNBUFFERED);
  const receiver = connect({ ...UNBUFFERED, autoResubscribe: false });
  const queue = new Queue(QUEUE, { connection: sender, prefix, skipVersionCheck: true }).on("error", complain);
  const subscribers = createSubscribers(log);
  const closeWorkers: (() => Promise<void>)[] = [];

  // Pub/sub ignores the database number, so the name has to carry it.
  const channel = `${prefix}:${sender.options.db}:signals`;
  const self = randomUUID();
  receiver.on("ready", () => receiver.subscribe(channel).then(() => receiver.emit("listening"), complain));
  receiver.on("message", (_channel, text) => {
    try {
      const { from, signal }: { from: string; signal: Signal } = JSON.parse(text);
      if (from !== self) subscribers.deliver(signal);
    } catch (error) {
      complain(error);
    }
  });
  await briefly(Promise.all([once(sender, "ready"), once(receiver, "listening")]));

  const canSend = () => sender.status === "ready";

  function wake(sessionId: string): void {
    if (!canSend()) return;
    // Without `keepLastIfActive`, a wake-up sent during a look would be dropped as its duplicate.
    const deduplication = { id: sessionId, keepLastIfActive: true };
    queue.add(QUEUE, { sessionId }, { deduplication, removeOnComplete: true, removeOnFail: true }).catch(complain);
  }

  const onWake: Bus["onWake"] = (look, concurrency) => {
    const connection = connect({ maxRetriesPerRequest: null });
    let stopping: Promise<void> | undefined;
    const worker = new Worker<{ sessionId: string }>(
      QUEUE,
      async ({ data: { sessionId } }) => {
        if (stopping) return wake(sessionId);
        await look(sessionId).catch((err) => log.error({ err, sessionId }, "A look at a session failed"));
      },
      {
        connection,
        prefix,
        concurrency,
        skipVersionCheck: true,
        // A dead worker's sessions get no wake-ups until its locks lapse. Lapsing early is safe: the lease excludes.
        lockDuration: 5 * SECOND_MS,
        stalledInterval: SECOND_MS,
        runRetryDelay: SECOND_MS / 2,
      },
    ).on("error", complain);
    const stop = async () => {
      stopping ??= worker.close().catch(complain);
    };
    closeWorkers.push(async () => {
      await stop();
      await briefly(stopping);
      connection.disconnect();
    });
    return stop;
  };

  return {
    wake,
    onWake,
    publish(signal) {
      subscribers.deliver(signal);
      if (canSend()) sender.publish(channel, JSON.stringify({ from: self, signal })).catch(complain);
    },
    subscribe: subscribers.subscribe,
    isConnected: () => canSend() && receiver.status === "ready",
    async close() {
      closed = true;
      subscribers.clear();
      await Promise.all(closeWorkers.splice(0).map((close) => close()));
      // The answer shows that Redis has all that was sent before.
      if (canSend()) await briefly(sender.ping());
      await briefly(queue.close());
      sender.disconnect();
      receiver.disconnect();
    },
  };
}

/** Starting and stopping go ahead whether or not Redis answers. */
async function briefly(work: Promise<unknown> | undefined): Promise<void> {
  await Promise.race([work?.catch(() => {}), sleep(PATIENCE_MS, undefined, { ref: false })]);
}

function atMostOnceAMinute(report: (error: unknown) => void): (error: unknown) => void {
  let quietUntil = 0;
  return (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + MINUTE_MS;
    report(error);
  };
}
