import { ChannelError } from "../../core/chat/channel.ts";
import { type Clock, formatDuration, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import type { Memory } from "./memory.ts";

/** Together these allow 490 logins a day. At 1,000 Discord resets the bot's token. */
const BURST = 10;
const EARNED_EVERY_MS = 3 * MINUTE_MS;
/** Left untouched, in case another program uses the same token. */
const RESERVE = 50;

/** Accounts for one login ("identify") before it is made, so that a crash cannot hide it; or says how long to wait. */
export async function spendLogin(
  { loginsRepaidAtMs }: Memory,
  clock: Clock,
  allowance: { remaining: number; reset_after: number },
): Promise<void> {
  if (allowance.remaining <= RESERVE) {
    throw holdOff(
      `only ${allowance.remaining} are left today; stop any other user of this token`,
      allowance.reset_after,
    );
  }
  const nowMs = clock.now().getTime();
  const owedMs = Math.max(0, ((await loginsRepaidAtMs.get()) ?? 0) - nowMs) + EARNED_EVERY_MS;
  const waitMs = owedMs - BURST * EARNED_EVERY_MS;
  if (waitMs > 0) throw holdOff("there were too many lately; the log says why the earlier ones ended", waitMs);
  await loginsRepaidAtMs.set(nowMs + owedMs);
}

function holdOff(reason: string, retryAfterMs: number): ChannelError {
  const wait = formatDuration(Math.ceil(retryAfterMs / SECOND_MS) * SECOND_MS);
  return new ChannelError("rate_limited", `The next login to Discord waits ${wait}: ${reason}.`, { retryAfterMs });
}
