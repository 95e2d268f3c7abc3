import { RateLimits } from "../../core/net/rate-limits.ts";
import { reply } from "../../core/outbox/post.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { type Arrival, originOf } from "../arrival.ts";

/**
 * Holds each sender on one channel to its rate, with no query. The returned function gives 0 for a message that may
 * come in, else the seconds until one may. A flood lasts until a minute has passed with nothing refused.
 */
export function watchForFloods(runtime: Runtime, perMinute: number): (arrival: Arrival) => Promise<number> {
  const { clock, log } = runtime;
  const limits = new RateLimits(clock);
  /** Those who have been told, and when they were last refused. */
  const flooding = new Map<string, number>();

  return async (arrival) => {
    const { channel, user, addressed } = arrival;
    const waitSeconds = limits.take(user, perMinute);
    if (waitSeconds === 0) return 0;
    const nowMs = clock.now().getTime();
    for (const [other, refusedAtMs] of flooding) if (nowMs - refusedAtMs >= MINUTE_MS) flooding.delete(other);
    const isTold = flooding.has(user);
    if (isTold || addressed) flooding.set(user, nowMs);
    if (isTold || !addressed) return waitSeconds;

    log.warn({ channel, user, perMinute }, "A sender is over messages_per_minute, so some messages are not taken");
    await transact(runtime, (tx) =>
      reply(tx, originOf(arrival), (t) =>
        t(
          `You have sent more than ${perMinute} messages a minute, so I am skipping this one and others over that rate. Wait a minute, then send again what you still need.`,
          `你每分钟发送的消息超过了 ${perMinute} 条，这一条和其他超出的消息不会被处理。请等一分钟，再重发仍然需要的内容。`,
        ),
      ),
    );
    return waitSeconds;
  };
}
