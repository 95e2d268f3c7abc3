import type { Rate } from "../../../core/chat/capabilities.ts";
import type { Clock } from "../../../core/util/clock.ts";
import type { Emulator } from "../emulator.ts";

export type SendFault =
  /** Refused for speed, with a wait of `INJECTED_WAIT_MS`. */
  | "rate_limit"
  /** The platform's internal error; nothing is posted. */
  | "server_error"
  /** Refused in the platform's usual form, with a code that it has never documented. */
  | "new_code"
  /** Posted, but the connection is cut before the answer. */
  | "lost_answer"
  /** Neither posted nor answered. */
  | "stall";

export const INJECTED_WAIT_MS = 2000;

/** How one platform words each outcome. `Answer` is an HTTP `Reply`, or a frame where sends go over a socket. */
export interface Outcomes<Answer> {
  accept(): Answer;
  tooFast(waitMs: number): Answer;
  serverError(): Answer;
  newCode(): Answer;
}

/** What every send and edit passes through: first any injected fault, then the platform's rate limits. */
export function sendGate(clock: Clock, limits: Emulator["limits"]) {
  const faults: SendFault[] = [];
  const sends: { chat: string; atMs: number }[] = [];

  function waitMs(chat: string): number {
    const nowMs = clock.now().getTime();
    const waitIn = (past: typeof sends) => (rate: Rate) =>
      (past.at(-rate.count)?.atMs ?? -Infinity) + rate.perMs - nowMs;
    const inChat = sends.filter((send) => send.chat === chat);
    return Math.max(0, ...limits.chat.map(waitIn(inChat)), ...limits.account.map(waitIn(sends)));
  }

  return {
    limits,
    failNextSend: (fault: SendFault) => void faults.push(fault),

    pass<Answer>(chat: string, outcomes: Outcomes<Answer>): Answer | "cut" | "hang" {
      const fault = faults.shift();
      if (fault === "stall") return "hang";
      if (fault === "server_error") return outcomes.serverError();
      if (fault === "new_code") return outcomes.newCode();
      const wait = fault === "rate_limit" ? INJECTED_WAIT_MS : waitMs(chat);
      if (wait > 0) return outcomes.tooFast(wait);
      sends.push({ chat, atMs: clock.now().getTime() });
      const answer = outcomes.accept();
      return fault === "lost_answer" ? "cut" : answer;
    },
  };
}
