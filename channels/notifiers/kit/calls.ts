import type { Outcome } from "../../../core/chat/notifier.ts";

/** Voicemail answers too, so a call that `asked` for an acknowledgement has missed unless a key says otherwise. */
export const answeredCall = (asked: boolean): Outcome =>
  asked ? { kind: "missed", why: "answered, but not acknowledged" } : { kind: "delivered" };
