import { duration } from "../../core/config/fields.ts";

/** The `heartbeat` key of a platform that holds a socket. Proxies commonly cut one that is idle for 60 s. */
export const heartbeat = duration
  .prefault("25s")
  .describe("Time between pings; after two without an answer the connection is replaced");
