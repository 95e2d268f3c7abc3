import type { Log } from "../util/log.ts";
import type { Bus } from "./bus.ts";
import { createLocalBus } from "./local.ts";

export interface BusOptions {
  /** Without one, the bus reaches only this process. */
  redisUrl?: string;
  log: Log;
  /** Starts every name in Redis. Default: "dutyroom". */
  prefix?: string;
}

export async function openBus({ redisUrl, log, prefix = "dutyroom" }: BusOptions): Promise<Bus> {
  return redisUrl ? (await import("./redis.ts")).openRedisBus(redisUrl, prefix, log) : createLocalBus(log);
}
