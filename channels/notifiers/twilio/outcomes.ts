import type { Outcome } from "../../../core/chat/notifier.ts";
import { answeredCall } from "../kit/calls.ts";
import { MEANINGS } from "./api.ts";

const UNANSWERED: Record<string, string> = {
  busy: "busy or declined",
  "no-answer": "no answer",
  failed: "the call could not be placed",
  canceled: "the call was cancelled",
};

/** A key, if one was pressed, has been reported before. */
export function outcomeOfCall(status: string, asked: boolean): Outcome | undefined {
  if (status === "completed") return answeredCall(asked);
  const why = UNANSWERED[status];
  return why ? { kind: "missed", why } : undefined;
}

export function outcomeOfSms(status: string, errorCode: number | null | undefined): Outcome | undefined {
  if (status === "delivered") return { kind: "delivered" };
  if (!["undelivered", "failed", "canceled"].includes(status)) return undefined;
  const why = errorCode ? (MEANINGS[errorCode]?.[1] ?? `not delivered (Twilio's error ${errorCode})`) : "not delivered";
  return { kind: "missed", why };
}
