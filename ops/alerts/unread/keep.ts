import { z } from "zod";
import { MASK } from "../../../core/redact/spans.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { describeError } from "../../../core/util/errors.ts";
import { currentTraceId, newTraceId } from "../../../core/util/log.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { peekBody, UNREAD_KEPT, type Unread } from "../senders/body.ts";
import { alertDeliveries } from "../tables.ts";
import { UNREAD_JOB } from "./notify.ts";

const KEPT_CHARACTERS = 64 * 1024;

/** Credentials that the redactor does not know by name, and the parts of a body that hold anybody's. */
const CREDENTIALS = "routing_key|service_key|token|subscribeurl|unsubscribeurl|signature";
const HOLDERS = "variables|vars|request";
const PRIVATE_FIELD = new RegExp(`^(${CREDENTIALS}|${HOLDERS})$`, "i");
const CREDENTIAL_IN_TEXT = new RegExp(`((?:${CREDENTIALS})\\\\?["']?\\s*[:=]\\s*\\\\?["']?)[^"'\\s]+`, "gi");
/** In broken JSON there is no telling where such a part ends. */
const FROM_HOLDER_ON = new RegExp(`((?:${HOLDERS})(?:\\\\?["']|%22)).*`, "is");

/** Stores what could not be read as one delivery, and returns the first reason. */
export async function keepUnread(runtime: Runtime, source: string, unread: Unread[]): Promise<string | undefined> {
  const { db, bus, clock, redact } = runtime;
  if (!unread[0]) return undefined;
  const { cause, sent } = unread[0];
  const error = clip(redact(oneLine(cause instanceof z.ZodError ? z.prettifyError(cause) : describeError(cause))), 300);
  const kept = unread.slice(0, UNREAD_KEPT).map((member) => member.sent);
  const whole = withoutCredentials(runtime, unread.length === 1 ? sent : kept);
  await db.insert(alertDeliveries).values({
    source,
    content: clip(whole, KEPT_CHARACTERS),
    state: "unreadable",
    error,
    traceId: currentTraceId() ?? newTraceId(),
    receivedAt: clock.now(),
  });
  bus.publish({ type: "nudge", job: UNREAD_JOB });
  return error;
}

function withoutCredentials({ redact }: Runtime, sent: unknown): string {
  const value = Buffer.isBuffer(sent) ? peekBody(sent.subarray(0, 4 * KEPT_CHARACTERS)) : sent;
  if (value === undefined && Buffer.isBuffer(sent)) {
    const text = decodeText(sent.subarray(0, 4 * KEPT_CHARACTERS));
    return redact(text.replace(FROM_HOLDER_ON, `$1${MASK}`).replace(CREDENTIAL_IN_TEXT, `$1${MASK}`));
  }
  return JSON.stringify(redact(value), (name, field) => (PRIVATE_FIELD.test(name) ? MASK : field)) ?? "";
}
