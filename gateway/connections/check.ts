import type { Channel } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/clock.ts";
import { describeError } from "../../core/errors.ts";

/** `unchecked` is not `ok`: some channels cannot be tried without posting. */
export interface Check {
  result: "ok" | "failed" | "unchecked";
  detail: string;
}

export async function checkChannel(channel: Channel): Promise<Check> {
  if (!channel.check) return { result: "unchecked", detail: "its credentials show only when it sends" };
  try {
    return { result: "ok", detail: `signed in as ${await channel.check(AbortSignal.timeout(15 * SECOND_MS))}` };
  } catch (error) {
    return { result: "failed", detail: describeError(error) };
  }
}
