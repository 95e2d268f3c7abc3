import { z } from "zod";
import { ChannelError, type ChannelFault } from "../../core/chat/channel.ts";

export const PLATFORM = "WeCom";
export const NOT_SUBSCRIBED = 846609;
export const TASK_ID_USED = 42014;

/** How both modes answer a call. A group robot's refusals come with HTTP 200. */
export const answerSchema = z.object({ errcode: z.int() });

const MEANINGS: Record<number, [ChannelFault, string]> = {
  [-1]: ["unavailable", "it is busy"],
  40058: ["rejected", "the message is too long or malformed; lower capabilities.max_text"],
  45009: ["rate_limited", "too many messages were sent"],
  93000: ["credentials", "the key is not valid; copy the group robot's address to webhook_url again"],
  93004: ["credentials", "the robot is switched off; switch it on, or put another robot's key in webhook_url"],
  93006: ["rejected", "check the chat's id, and that the robot is in it and has been written to there"],
  93008: ["rejected", "add the robot to the group again"],
  846607: ["rate_limited", "too many messages were sent to this chat"],
  [NOT_SUBSCRIBED]: ["unavailable", "it has forgotten this connection, which is being replaced"],
  853000: ["credentials", "bot_id or secret is wrong; copy both from the smart robot's API settings"],
};
const OTHERWISE: [ChannelFault, string] = [
  "unrecognised",
  "look the code up in its developer docs, and check that the robot is in the chat and has been written to there",
];

/** WeCom's own wording is left out, since it can quote the request. */
export const wecomError = (code: number, [fault, meaning] = MEANINGS[code] ?? OTHERWISE): ChannelError =>
  new ChannelError(fault, `WeCom answered with error ${code}: ${meaning}.`, { code });

export function requireImageWithin(bytes: Buffer, megabytes: number): void {
  if (bytes.length <= megabytes * 1024 * 1024) return;
  throw new ChannelError("rejected", `WeCom takes no image over ${megabytes} MB here; send a smaller one.`);
}
