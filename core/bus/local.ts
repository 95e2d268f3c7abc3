import type { Log } from "../util/log.ts";
import type { Bus } from "./bus.ts";
import { KeyedPool } from "./keyed-pool.ts";
import { createSubscribers } from "./subscribers.ts";

export function createLocalBus(log: Log): Bus {
  const subscribers = createSubscribers(log);
  const pools = new Set<KeyedPool>();
  const wokenWithoutWorker = new Set<string>();

  return {
    wake(sessionId) {
      const [pool] = pools;
      if (pool) void pool.run(sessionId);
      else wokenWithoutWorker.add(sessionId);
    },
    onWake(look, concurrency) {
      const pool = new KeyedPool(concurrency, look, (err, sessionId) =>
        log.error({ err, sessionId }, "A look at a session failed"),
      );
      pools.add(pool);
      for (const sessionId of wokenWithoutWorker) void pool.run(sessionId);
      wokenWithoutWorker.clear();
      return async () => {
        pools.delete(pool);
        pool.close();
      };
    },
    publish: subscribers.deliver,
    subscribe: subscribers.subscribe,
    isConnected: () => true,
    async close() {
      for (const pool of pools) pool.close();
      subscribers.clear();
    },
  };
}
