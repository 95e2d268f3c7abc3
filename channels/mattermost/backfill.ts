import { z } from "zod";
import { type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { type Api, type Post, type User, withId } from "./api.ts";
import { toInbound } from "./inbound.ts";

/** Posts can be announced out of order, so the last moments before the cursor are read again. */
const OVERLAP_MS = MINUTE_MS;

const channelList = z.array(withId.extend({ type: z.string(), last_post_at: z.number() }));

/** Every post up to this time, on the server's clock, is stored. One cursor also covers chats that are yet to begin. */
export const moveCursor = (host: ChannelHost, bot: User, timeMs: number): Promise<void> =>
  host.remember(`${bot.id}:cursor`, String(timeMs));

/** Mattermost never redelivers, so what was missed is read from history. The gateway drops what it already has. */
export async function backfill(api: Api, host: ChannelHost, bot: User, signal: AbortSignal): Promise<void> {
  const channels = await api.call("/users/me/channels", channelList, { signal });
  const latestMs = Math.max(bot.create_at, ...channels.map(({ last_post_at }) => last_post_at));

  // What was said before the first connection was not said to this program.
  const firstMs = Number((await host.recall(`${bot.id}:first`)) ?? latestMs);
  await host.remember(`${bot.id}:first`, String(firstMs));
  const afterMs = Math.max(firstMs, Number((await host.recall(`${bot.id}:cursor`)) ?? 0) - OVERLAP_MS);

  for (const { id, type } of channels.filter(({ last_post_at }) => last_post_at > afterMs)) {
    const missed: Post[] = [];
    try {
      for await (const post of api.history(id, signal)) {
        if (post.create_at <= afterMs) break;
        missed.push(post);
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
      host.log.warn({ err: error, chat: id }, "Could not read what was missed in one chat");
    }
    for (const post of missed.reverse()) {
      const message = toInbound(post, type, bot);
      if (message) await host.receive(message);
    }
  }
  await moveCursor(host, bot, latestMs);
}
