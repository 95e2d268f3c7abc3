import { createDecipheriv, createHash } from "node:crypto";
import { z } from "zod";
import type { Callback, CallbackReply, ChannelHost } from "../../core/chat/channel.ts";
import { HOUR_MS, SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { parseBody, requireFresh } from "../kit/callback.ts";
import type { EventHandler } from "./events.ts";
import type { FeishuSettings } from "./settings.ts";

/** Feishu's last retry comes about seven hours on, and may bear the first timestamp. A replay before then is a duplicate. */
const MAX_AGE_MS = 8 * HOUR_MS;
const IV_BYTES = 16;

const payloadSchema = z.union([
  z.object({ type: z.literal("url_verification"), token: z.string(), challenge: z.string() }),
  z.object({ header: z.looseObject({ token: z.string(), app_id: z.string() }), event: z.unknown() }),
]);

/** Every failure gets this one answer, since any difference would help a stranger to decrypt events. */
const notFromFeishu = () =>
  new Refusal(401, "invalid_signature", "Not an event of this app; check verification_token, encrypt_key and app_id.");

/** The SDK's own adapters check neither the token nor the time, and answer 200 to a bad signature. */
export function callbackHandler(handle: EventHandler, settings: FeishuSettings, { clock }: ChannelHost) {
  const { app_id, encrypt_key, verification_token } = settings;
  const isOurs = (token: string) => verification_token !== undefined && sameSecret(token, verification_token);

  function read(body: Buffer) {
    try {
      return parseBody(encrypt_key ? decrypt(body, encrypt_key) : body, payloadSchema);
    } catch {
      throw notFromFeishu();
    }
  }

  function requireSignature({ headers, body }: Callback, key: string): void {
    const { "x-lark-request-timestamp": timestamp = "", "x-lark-request-nonce": nonce = "" } = headers;
    const expected = createHash("sha256").update(`${timestamp}${nonce}${key}`).update(body).digest("hex");
    if (!sameSecret(headers["x-lark-signature"] ?? "", expected)) throw notFromFeishu();
    requireFresh(Number(timestamp) * SECOND_MS, clock, MAX_AGE_MS);
  }

  return async (callback: Callback): Promise<CallbackReply> => {
    const payload = read(callback.body);
    if ("challenge" in payload) {
      // The console's check of the address comes unsigned.
      if (!isOurs(payload.token)) throw notFromFeishu();
      return { status: 200, body: { challenge: payload.challenge } };
    }
    if (encrypt_key) requireSignature(callback, encrypt_key);
    if (!isOurs(payload.header.token) || payload.header.app_id !== app_id) throw notFromFeishu();
    return { status: 200, body: (await handle(payload)) ?? {} };
  };
}

function decrypt(body: Buffer, encryptKey: string): Buffer {
  const bytes = Buffer.from(parseBody(body, z.object({ encrypt: z.string() })).encrypt, "base64");
  const key = createHash("sha256").update(encryptKey).digest();
  const decipher = createDecipheriv("aes-256-cbc", key, bytes.subarray(0, IV_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES)), decipher.final()]);
}
