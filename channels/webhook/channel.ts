import { MARKDOWN_ONLY, type PlatformCapabilities } from "../../core/chat/capabilities.ts";
import { type Callback, type Channel, ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { commonMark } from "../../core/chat/markups.ts";
import { sign, signatureHeaders } from "../../core/net/standard-webhooks.ts";
import { type Clock, SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { bearerToken, sameSecret } from "../../core/util/secrets.ts";
import { requireFresh } from "../kit/callback.ts";
import { faultOfStatus } from "../kit/failures.ts";
import { createHttp, type HttpAnswer } from "../kit/http.ts";
import { parseInbound } from "./inbound.ts";
import type { WebhookSettings } from "./settings.ts";

const capabilities: PlatformCapabilities = {
  ...MARKDOWN_ONLY,
  maxText: 100_000,
  textUnit: "code_points",
  cards: "alongside",
  maxButtons: 10,
  mentions: true,
  directMessages: true,
  idempotent: true,
};

/** These say that the message or its address is wrong. */
const FINAL_STATUSES = [400, 404, 405, 410, 413, 415, 422];

export function open({ secret, reply_url, proxy }: WebhookSettings, host: ChannelHost): Channel {
  const http = createHttp({ platform: "The webhook's receiver", proxy, clock: host.clock });
  return {
    capabilities,
    sendersRetry: true,
    markup: { ...commonMark, verbatim: true, mention: (user) => `@${user}` },

    async handleCallback(callback) {
      authenticate(callback, secret, host.clock);
      const message = parseInbound(callback.body);
      await host.receive(message);
      return { status: 202, body: { id: message.id } };
    },

    async send({ chat, thread }, { id, replyTo, kind, text, card }, signal) {
      const body = JSON.stringify({ id, chat, thread, replyTo, kind, text, card });
      const headers = { "content-type": "application/json", ...signatureHeaders(secret, id, body, host.clock) };
      const answer = await http.request(reply_url, { headers, body, signal });
      if (!answer.ok) throw failure(answer);
      return { ref: id };
    },
  };
}

function failure({ status, retryAfterMs }: HttpAnswer): ChannelError {
  const isFinal = status < 400 || FINAL_STATUSES.includes(status);
  const fault = status === 403 ? "credentials" : isFinal ? "rejected" : faultOfStatus(status);
  let remedy = "see its log for the reason";
  if (fault === "credentials") remedy = "check that it verifies signatures with this channel's secret";
  if (status < 400) remedy = "redirects are not followed, so set reply_url to the final address";
  return new ChannelError(fault, `The webhook's receiver answered ${status}; ${remedy}.`, { retryAfterMs });
}

/** Lets through a request that carries the secret, or a fresh signature made with it. */
function authenticate({ headers, body }: Callback, secret: string, clock: Clock): void {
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
