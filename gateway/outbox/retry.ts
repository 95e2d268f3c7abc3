import type { ChannelError } from "../../core/chat/channel.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import { backoffMs, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";

/** Where a resend can show twice: a doubled page is better than a lost one, but not every few seconds. */
const UNCLEAR_TRIES = { page: 5, other: 2 };

/** Talk holds up the talk behind it, so a code that we do not know gets only a few tries. */
const UNRECOGNISED_TRIES = 3;

/** A longer Retry-After is taken to be a mistake. */
export const LONGEST_PAUSE_MS = HOUR_MS;

/** How long a live page that was refused, or that may have shown already, stays out of its chat's queue. */
const REST_MS = 2 * MINUTE_MS;

export interface RetryPolicy {
  now: Date;
  giveUpAfterMs: number;
  /** The platform drops a repeat, or can be asked whether the first arrived. */
  safeToResend: boolean;
}

type Tries = Pick<Delivery, "page" | "live" | "endings" | "plain" | "attempts" | "unclearAttempts" | "failingSince">;

/** What becomes of a delivery after a failed send. */
export function afterFailure(
  delivery: Tries,
  { fault, retryAfterMs }: ChannelError,
  { now, giveUpAfterMs, safeToResend }: RetryPolicy,
): Pick<Delivery, "state"> & Partial<Delivery> {
  if (fault === "markup" && !delivery.plain) {
    // Plain text splits at other places, so it starts over rather than risk a gap.
    return { state: "pending", plain: true, partsSent: 0 };
  }
  const tries = {
    attempts: delivery.attempts + 1,
    unclearAttempts: delivery.unclearAttempts + (fault === "unknown" ? 1 : 0),
    failingSince: delivery.failingSince ?? now,
  };
  // Without the ending, the chat would believe for good that the incident is still on.
  const hasTimeLimit = !delivery.live && (!delivery.endings || fault === "unrecognised");
  const hopeless =
    fault === "rejected" ||
    fault === "markup" ||
    (fault === "unrecognised" && !delivery.page && tries.attempts >= UNRECOGNISED_TRIES) ||
    (hasTimeLimit && now >= later(tries.failingSince, giveUpAfterMs)) ||
    (!safeToResend && tries.unclearAttempts >= UNCLEAR_TRIES[delivery.page ? "page" : "other"]);
  if (hopeless)
    return { ...tries, state: tries.unclearAttempts > 0 ? "unknown" : "failed", dueAt: later(now, REST_MS) };

  // A refusal may be for good, and each try may be a metered call.
  const longestMs = fault === "unrecognised" ? REST_MS : 30 * SECOND_MS;
  const waitMs = fault === "quota" ? 10 * MINUTE_MS : backoffMs(tries.attempts, SECOND_MS / 2, longestMs);
  // A Retry-After of 0, or a date that has passed, would otherwise mean retrying with no pause at all.
  return { ...tries, state: "pending", dueAt: later(now, Math.min(retryAfterMs || waitMs, LONGEST_PAUSE_MS)) };
}
