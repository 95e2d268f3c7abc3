import { createHmac } from "node:crypto";
import { text } from "../config/fields.ts";
import { type Clock, SECOND_MS } from "../util/clock.ts";

export const signingSecret = text.refine(
  (value) => !value.startsWith("whsec_") || /^whsec_[A-Za-z0-9+/]{2,}={0,2}$/.test(value),
  "must be base64 after whsec_; correct it, or use a secret without that prefix",
);

const BASE64_PREFIX = "whsec_";

/** A version 1 signature of the Standard Webhooks specification. */
export function sign(secret: string, id: string, timestamp: string, body: Buffer | string): string {
  const key = secret.startsWith(BASE64_PREFIX) ? Buffer.from(secret.slice(BASE64_PREFIX.length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
}

export function signatureHeaders(secret: string, id: string, body: string, clock: Clock): Record<string, string> {
  const timestamp = String(Math.floor(clock.now().getTime() / SECOND_MS));
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": sign(secret, id, timestamp, body) };
}
