import { z } from "zod";
import type { NotifierCallback, NotifierHost } from "../../../core/chat/notifier.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { sameSecret } from "../../../core/util/secrets.ts";
import { parseBody } from "../../kit/callback.ts";
import { refOf } from "./calls.ts";
import { addressOf } from "./variables.ts";

/** Replies (SmsUp) and ended calls (VoiceReport). Receipts pass unread, since `poll` learns the same. */
const field = z.string().nullish();
const batch = z.array(z.object({ phone_number: field, content: field, call_id: field, dtmf: field }));

export async function handleCallback({ url, body }: NotifierCallback, secret: string | undefined, host: NotifierHost) {
  if (!sameSecret(new URL(url).searchParams.get("secret") ?? undefined, secret)) {
    throw new Refusal(401, "bad_secret", "The URL must end in ?secret= and the notifier's callback_secret.");
  }
  for (const { phone_number, content, call_id, dtmf } of parseBody(body, batch)) {
    if (phone_number && content) await host.report({ kind: "reply", from: addressOf(phone_number), text: content });
    if (call_id && dtmf?.includes("1")) await host.report({ kind: "acknowledged", ref: refOf("menu", call_id) });
  }
  // With any other answer it sends the batch again.
  return { status: 200, contentType: "application/json", body: JSON.stringify({ code: 0, msg: "ok" }) };
}
