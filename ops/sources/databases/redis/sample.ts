import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import type { Visit } from "../survey.ts";

/** Redis's counters run from its start, so only two readings show what is happening now. */
export const SAMPLE_SECONDS = 0.5;
const SLOW_LOG_ENTRIES = 128;

/** A reply to INFO. */
export class Info {
  readonly #fields: Map<string, string>;

  constructor(reply: string) {
    this.#fields = new Map([...reply.matchAll(/^(\w+):(.*)$/gm)].map(([, key = "", value = ""]) => [key, value]));
  }

  text(key: string): string {
    return this.#fields.get(key) ?? "";
  }

  /** Redis leaves out an error's counter until there has been one. */
  number(key: string): number {
    const number = Number.parseFloat(this.text(key).replace("count=", ""));
    return Number.isFinite(number) ? number : 0;
  }

  /** Of lines such as `db0:keys=5,expires=2`, one record each. */
  numbered(prefix: string): Record<string, string>[] {
    return [...this.#fields]
      .filter(([key]) => key.replace(/\d+$/, "#") === `${prefix}#`)
      .map(([, value]) => Object.fromEntries(value.split(",").map((pair) => pair.split("="))));
  }
}

/** A command's arguments are users' data, so only its name is kept. */
const slowEntry = z
  .tuple([z.unknown(), z.coerce.number(), z.coerce.number(), z.array(z.string())], z.unknown())
  .transform(([, at, micros, [name = ""]]) => ({
    atMs: at * SECOND_MS,
    seconds: micros / 1e6,
    name: name.toUpperCase(),
  }));

export interface Sample {
  info: Info;
  /** How much a counter rose between the readings. */
  rise(key: string): number;
  /** Newest first. Absent when the account may not read it. */
  slowLog?: z.output<typeof slowEntry>[];
}

export async function sampleRedis(url: string, { ended, queries }: Pick<Visit, "ended" | "queries">): Promise<Sample> {
  const { Redis } = await import("ioredis");
  ended.throwIfAborted();
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: null,
    enableReadyCheck: false,
    disableClientInfo: true,
    disconnectTimeout: 0,
    // Servers before 6 know no other, and a full one's refusal then comes as the reply to INFO.
    protocol: 2,
  });
  // A command only says that the connection closed; this says why.
  let cause: unknown;
  redis.on("error", (error) => {
    cause ??= error;
  });
  ended.addEventListener("abort", () => redis.disconnect());
  queries.add("INFO").add(`SLOWLOG GET ${SLOW_LOG_ENTRIES}`);
  try {
    const before = new Info(await redis.info());
    const slowLog = await redis.slowlog("GET", SLOW_LOG_ENTRIES).catch(() => undefined);
    await sleep(SAMPLE_SECONDS * SECOND_MS, undefined, { signal: ended });
    const info = new Info(await redis.info());
    const rise = (key: string) => Math.max(0, info.number(key) - before.number(key));
    return { info, rise, slowLog: slowEntry.array().optional().parse(slowLog) };
  } catch (error) {
    throw cause ?? error;
  }
}
