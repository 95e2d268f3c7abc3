import { createHash } from "node:crypto";
import { directUser } from "../../core/chat/address.ts";
import { MARKDOWN_ONLY } from "../../core/chat/capabilities.ts";
import { type Channel, ChannelError, type ChannelHost, type Outgoing } from "../../core/chat/channel.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { faultOfStatus, parseAnswer } from "../kit/failures.ts";
import { createHttp } from "../kit/http.ts";
import { answerSchema, PLATFORM, requireImageWithin, wecomError } from "./errors.ts";
import { groupRobotMarkup } from "./markup.ts";
import type { SettingsOfMode } from "./settings.ts";

const MAX_IMAGE_MB = 2;

/** Posts to the one group that the webhook belongs to, whatever the address calls it. */
export function openGroupRobot({ webhook_url, proxy }: SettingsOfMode["group_robot"], host: ChannelHost): Channel {
  const http = createHttp({ platform: PLATFORM, proxy, clock: host.clock });
  const key = new URL(webhook_url).searchParams.get("key");
  if (key) host.addSecret(key);

  return {
    capabilities: {
      ...MARKDOWN_ONLY,
      maxText: 4096,
      textUnit: "bytes",
      images: true,
      mentions: true,
      accountRate: { count: 20, perMs: MINUTE_MS },
    },
    markup: groupRobotMarkup,

    async send({ chat }, outgoing, signal) {
      if (directUser(chat) !== undefined) {
        const why = "A WeCom group robot would show a direct message to its whole group";
        throw new ChannelError("rejected", `${why}; reach this person through another channel.`);
      }
      const { ok, status, json, retryAfterMs } = await http.request(webhook_url, { json: bodyOf(outgoing), signal });
      if (!ok) {
        const message = `WeCom answered ${status}; check webhook_url and any proxy.`;
        throw new ChannelError(faultOfStatus(status), message, { retryAfterMs });
      }
      const { errcode } = parseAnswer(PLATFORM, answerSchema, json);
      if (errcode !== 0) throw wecomError(errcode);
      return {};
    },
  };
}

function bodyOf({ text, image }: Outgoing) {
  if (!image) return { msgtype: "markdown", markdown: { content: text } };
  requireImageWithin(image.bytes, MAX_IMAGE_MB);
  const md5 = createHash("md5").update(image.bytes).digest("hex");
  return { msgtype: "image", image: { base64: image.bytes.toString("base64"), md5 } };
}
