import { z } from "zod";
import { duration } from "../../core/config/fields.ts";

/** The `heartbeat` key of a platform that holds a socket. Proxies commonly cut one that is idle for 60 s. */
export const heartbeat = duration
  .prefault("25s")
  .describe("Time between pings; after two without an answer the connection is replaced");

export const URGENT_WAYS = ["push", "sms", "call"] as const;

/** The `urgent` key of a platform that has `Channel.urge`. */
export const urgentWays = z.array(z.enum(URGENT_WAYS));
