import type { Channel } from "../../core/chat/channel.ts";
import type { ProbeResult } from "../../core/features/finding.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";

export async function checkChannel(channel: Channel): Promise<ProbeResult> {
  if (!channel.check) return { result: "unchecked", detail: "its credentials show only when it sends" };
  try {
    return { result: "ok", detail: `signed in as ${await channel.check(AbortSignal.timeout(15 * SECOND_MS))}` };
  } catch (error) {
    return { result: "failed", detail: describeError(error) };
  }
}
