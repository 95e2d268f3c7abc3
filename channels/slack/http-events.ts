import { createHmac } from "node:crypto";
import type { Callback, CallbackReply, ChannelHost } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { parseBody, requireFresh } from "../kit/callback.ts";
import { payloadSchema, type Receive } from "./receiver.ts";
import type { SlackSettings } from "./settings.ts";

/** One address serves as the Request URL of both Event Subscriptions and Interactivity. */
export function callbackHandler(receive: Receive, { signing_secret = "" }: SlackSettings, { clock }: ChannelHost) {
  function verify({ headers, body }: Callback): void {
    const signedAtSeconds = Number(headers["x-slack-request-timestamp"]);
    requireFresh(signedAtSeconds * SECOND_MS, clock);
    const signature = createHmac("sha256", signing_secret).update(`v0:${signedAtSeconds}:`).update(body).digest("hex");
    const genuine = signing_secret && sameSecret(headers["x-slack-signature"] ?? "", `v0=${signature}`);
    if (!genuine) throw new Refusal(401, "invalid_signature", "The signature does not match; check signing_secret.");
  }

  return async (callback: Callback): Promise<CallbackReply> => {
    verify(callback);
    const { headers, body } = callback;
    const isForm = headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
    const payload = parseBody(
      isForm ? (new URLSearchParams(body.toString()).get("payload") ?? "") : body,
      payloadSchema,
    );
    if (payload.type === "url_verification") return { status: 200, body: { challenge: payload.challenge } };
    await receive(payload);
    return { status: 200 };
  };
}
