import { z } from "zod";
import { directUser } from "../../core/chat/address.ts";
import { MARKDOWN_ONLY } from "../../core/chat/capabilities.ts";
import { type Channel, ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { parseAnswer } from "../kit/failures.ts";
import { createHttp } from "../kit/http.ts";
import { failureOf, PLATFORM } from "./failures.ts";
import { markup, toMarkdown } from "./markup.ts";
import type { RobotSettings } from "./settings.ts";
import { sign } from "./signature.ts";

const accepted = z.object({ errcode: z.literal([0, "0"]) });

/** A custom group robot. It hears nothing, and posts to its one group whatever the chat is called. */
export function openRobot({ webhook_url, secret, proxy }: RobotSettings, host: ChannelHost): Channel {
  const http = createHttp({ platform: PLATFORM, proxy, clock: host.clock });
  const token = new URL(webhook_url).searchParams.get("access_token");
  if (token) host.addSecret(token);

  function signedUrl(): string {
    const url = new URL(webhook_url);
    const timestamp = String(host.clock.now().getTime());
    url.searchParams.set("timestamp", timestamp);
    url.searchParams.set("sign", sign(timestamp, secret));
    return url.href;
  }

  return {
    capabilities: {
      ...MARKDOWN_ONLY,
      // The body may hold 20,000 bytes; the rest is room for the preview, mentions and a card's own markup.
      maxText: 16_000,
      textUnit: "json_bytes",
      cards: "native",
      mentions: true,
      idempotent: true,
      // The 21st message in a minute blocks the robot for ten, so some margin is kept.
      accountRate: { count: 18, perMs: MINUTE_MS },
    },
    markup: { ...markup, mention: (user) => `@${user}` },

    async send({ chat }, message, signal) {
      if (directUser(chat) !== undefined) {
        throw new ChannelError("rejected", "A DingTalk group robot has no direct chats; use an app in stream mode.");
      }
      const json = {
        msgtype: "markdown",
        markdown: toMarkdown(message),
        at: { atUserIds: message.mentions },
        msgUuid: message.id,
      };
      const answer = await http.request(signedUrl(), { json, signal });
      const failure = failureOf(answer);
      if (failure) throw failure;
      parseAnswer(PLATFORM, accepted, answer.json);
      return {};
    },
  };
}
