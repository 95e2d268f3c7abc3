import { createHmac } from "node:crypto";

/** Callbacks and group robots sign alike: over the time in milliseconds, and never over the body. */
export const sign = (timestamp: string, secret: string): string =>
  createHmac("sha256", secret).update(`${timestamp}\n${secret}`).digest("base64");
