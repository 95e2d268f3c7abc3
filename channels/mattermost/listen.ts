import { z } from "zod";
import { ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { jsonString } from "../kit/callback.ts";
import { holdConnection } from "../kit/connection.ts";
import { openSocket } from "../kit/socket.ts";
import { type Api, PLATFORM, postSchema, tokenRefused, type User } from "./api.ts";
import { backfill, moveCursor } from "./backfill.ts";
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
