import { createHmac } from "node:crypto";
import type { Callback } from "../../core/chat/channel.ts";
import { type Clock, SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { bearerToken, sameSecret } from "../../core/util/secrets.ts";
import { requireFresh } from "../kit/callback.ts";

const BASE64_PREFIX = "whsec_";

/** A version 1 signature of the Standard Webhooks specification. */
function sign(secret: string, id: string, timestamp: string, body: Buffer | string): string {
  const key = secret.startsWith(BASE64_PREFIX) ? Buffer.from(secret.slice(BASE64_PREFIX.length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
}

export function signatureHeaders(secret: string, id: string, body: string, clock: Clock): Record<string, string> {
  const timestamp = String(Math.floor(clock.now().getTime() / SECOND_MS));
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": sign(secret, id, timestamp, body) };
}

/** Lets through a request that carries the secret, or a fresh signature made with it. */
export function authenticate({ headers, body }: Callback, secret: string, clock: Clock): void {
  if (sameSecret(bearerToken(headers.authorization), secret)) return;

  const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures } = headers;
  if (!id || !timestamp || !signatures) {
    throw new Refusal(
      401,
      "invalid_secret",
      "Send this channel's secret as a Bearer token in the Authorization header, " +
        "or sign the request with webhook-id, webhook-timestamp and webhook-signature.",
    );
  }
  const expected = sign(secret, id, timestamp, body);
  // A sender that is rotating its secret signs with both.
  if (!signatures.split(" ").some((signature) => sameSecret(signature, expected))) {
    throw new Refusal(
      401,
      "invalid_signature",
      "webhook-signature does not match; sign ID.TIMESTAMP.BODY, exactly as sent, with this channel's secret.",
    );
  }
  requireFresh(Number(timestamp) * SECOND_MS, clock);
}
