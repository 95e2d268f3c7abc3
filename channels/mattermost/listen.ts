import { z } from "zod";
import { ChannelError, type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { jsonString } from "../kit/callback.ts";
import { holdConnection } from "../kit/connection.ts";
import { openSocket } from "../kit/socket.ts";
import { type Api, PLATFORM, type Post, postSchema, tokenRefused, type User, withId } from "./api.ts";
import { toInbound } from "./inbound.ts";
import type { MattermostSettings } from "./settings.ts";

const frameSchema = z.union([
  z.object({ event: z.string(), seq: z.int(), data: z.unknown().optional() }),
  z.object({ status: z.string() }),
]);
const posted = z.object({ post: jsonString(postSchema), channel_type: z.string(), sender_name: z.string().optional() });

/** Each connection starts afresh and backfills, which covers all that the server's short resume buffer would. */
export function listener(api: Api, { proxy, heartbeat }: MattermostSettings, host: ChannelHost) {
  async function store(data: unknown, bot: User): Promise<void> {
    const event = posted.safeParse(data).data;
    if (!event) return host.log.warn("Skipped a malformed post from Mattermost");
    const message = toInbound(event.post, event.channel_type, bot);
    if (message) await host.receive({ ...message, userName: event.sender_name?.replace(/^@/, "") });
    await moveCursor(host, bot, event.post.create_at);
  }

  return holdConnection(PLATFORM, async (connection) => {
    const { signal } = connection;
    // The socket would only close on a bad token; this call names it.
    const bot = await api.me(signal);
    let pings = 0;
    let nextSeq = 0;
    return openSocket(connection, {
      ...api.socket,
      proxy,
      log: host.log,
      heartbeatMs: heartbeat,
      ping: (send) => send({ action: "ping", seq: ++pings }),
      parse: (data) => frameSchema.parse(JSON.parse(data.toString())),
      async onFrame(frame) {
        if ("status" in frame) {
          // A revoked token leaves the socket open; only the answer to a ping shows it.
          if (frame.status !== "OK") throw tokenRefused();
          return;
        }
        if (frame.seq !== nextSeq++) throw new ChannelError("unavailable", "Mattermost skipped some events.");
        if (frame.event === "posted") await store(frame.data, bot);
        if (frame.event !== "hello") return;
        await backfill(api, host, bot, signal);
        connection.opened();
      },
    });
  });
}

/** Posts can be announced out of order, so the last moments before the cursor are read again. */
const OVERLAP_MS = MINUTE_MS;

const channelList = z.array(withId.extend({ type: z.string(), last_post_at: z.number() }));

/** Every post up to this time, on the server's clock, is stored. One cursor also covers chats that are yet to begin. */
const moveCursor = (host: ChannelHost, bot: User, timeMs: number): Promise<void> =>
  host.remember(`${bot.id}:cursor`, String(timeMs));

/** Mattermost never redelivers, so what was missed is read from history. The gateway drops what it already has. */
async function backfill(api: Api, host: ChannelHost, bot: User, signal: AbortSignal): Promise<void> {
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
