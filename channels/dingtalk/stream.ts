import { DWClient, TOPIC_CARD, TOPIC_ROBOT } from "dingtalk-stream";
import { z } from "zod";
import type { ChannelHost } from "../../core/chat/channel.ts";
import { jsonString } from "../kit/callback.ts";
import { holdConnection } from "../kit/connection.ts";
import { openSocket, type Send } from "../kit/socket.ts";
import type { Api } from "./api.ts";
import { type Cards, pressSchema } from "./cards.ts";
import { PLATFORM } from "./failures.ts";
import { type Hear, pushSchema } from "./inbound.ts";
import type { AppSettings } from "./settings.ts";

const frameSchema = z.object({
  type: z.string(),
  headers: z.looseObject({ topic: z.string(), messageId: z.string().default("") }),
  data: z.string().optional(),
});
type Frame = z.output<typeof frameSchema>;

/**
 * The SDK answers pings and words acknowledgements, over a socket that is held here. Its own has no timeout, hides
 * bad credentials, leaks timers, writes to stdout, and ends the process on a frame that is not JSON.
 */
function clientOn(send: Send, { client_id, client_secret }: AppSettings): DWClient {
  const client = new DWClient({ clientId: client_id, clientSecret: client_secret });
  Object.assign(client, { socket: { send: (frame: string) => send(JSON.parse(frame)) } });
  return client;
}

export function listener(api: Api, hear: Hear, cards: Cards | undefined, settings: AppSettings, host: ChannelHost) {
  const topics = [settings.mode === "stream" && TOPIC_ROBOT, cards && TOPIC_CARD].filter(Boolean);
  const subscriptions = topics.map((topic) => ({ type: "CALLBACK", topic }));

  async function store({ headers: { topic, messageId }, data }: Frame): Promise<void> {
    const push = topic === TOPIC_ROBOT && jsonString(pushSchema).safeParse(data).data;
    if (push) return hear(push);
    const press = topic === TOPIC_CARD && jsonString(pressSchema).safeParse(data).data;
    if (press && cards) return cards.hearPress(press, messageId);
    const hint = topic === TOPIC_CARD ? "; each button of the template needs a command parameter" : "";
    host.log.warn({ topic }, `Skipped a malformed callback from DingTalk${hint}`);
  }

  async function onFrame(frame: Frame, send: Send): Promise<void> {
    const client = clientOn(send, settings);
    if (frame.type !== "CALLBACK") return client.onDownStream(JSON.stringify(frame));
    try {
      await store(frame);
      client.socketCallBackResponse(frame.headers.messageId, frame.headers.topic === TOPIC_CARD ? {} : null);
    } catch (err) {
      // Nothing is kept for an absent robot, so ending the connection would only lose more.
      host.log.error({ err }, "Could not store a DingTalk message; it is left unacknowledged");
    }
  }

  return holdConnection(PLATFORM, async (connection) =>
    openSocket(connection, {
      url: await api.openStream(subscriptions, connection.signal),
      proxy: settings.proxy,
      log: host.log,
      heartbeatMs: settings.heartbeat,
      parse: (data) => frameSchema.parse(JSON.parse(data.toString())),
      onOpen: connection.opened,
      // After a disconnect, delivery stops at once, though the socket stays open for ten seconds more.
      onFrame: (frame, send) =>
        frame.type === "SYSTEM" && frame.headers.topic === "disconnect" ? connection.end() : onFrame(frame, send),
    }),
  );
}
