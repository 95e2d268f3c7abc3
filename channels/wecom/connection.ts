import { WSClient } from "@wecom/aibot-node-sdk";
import { ChannelError, isRefusal } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { holdConnection } from "../kit/connection.ts";
import { networkFailure } from "../kit/failures.ts";
import { proxyAgent } from "../kit/proxy.ts";
import { answerSchema, NOT_SUBSCRIBED, PLATFORM, wecomError } from "./errors.ts";
import type { SettingsOfMode } from "./settings.ts";

/** Two programs that share a bot would otherwise evict each other several times a second. */
const WAIT_AFTER_EVICTION_MS = 30 * SECOND_MS;

/** The SDK logs whole messages, and the keys of their files. */
const silent = { debug() {}, info() {}, warn() {}, error() {} };

export type BotSocket = ReturnType<typeof createBotSocket>;

/** The bot's one socket, which carries sends too. `onFrame` is called for one frame at a time, and must not throw. */
export function createBotSocket(
  { bot_id, secret, ws_url, heartbeat, proxy }: SettingsOfMode["long_connection"],
  onFrame: (frame: unknown, signal: AbortSignal) => Promise<void>,
) {
  let live: { client: WSClient; end(failure: ChannelError): void } | undefined;

  const hold = holdConnection(PLATFORM, async ({ signal, opened, openWithin, inTurn, end, lose }) => {
    const agent = await proxyAgent(proxy);
    signal.throwIfAborted();
    const client = new WSClient({
      botId: bot_id,
      secret,
      wsUrl: ws_url,
      wsOptions: { agent },
      heartbeatInterval: heartbeat,
      logger: silent,
      // The gateway reconnects, with a new client each time.
      maxReconnectAttempts: 0,
      maxAuthFailureAttempts: 0,
    });

    // The SDK's heartbeat starts only once subscribed; until then it would wait for ever.
    openWithin(2 * heartbeat);
    const hear = (frame: unknown) => inTurn(() => onFrame(frame, signal));
    client.on("message", hear).on("event.template_card_event", hear);
    client.on("event.disconnected_event", () => end(evicted()));
    client.on("disconnected", () => lose("closed the connection, or went silent"));
    client.on("error", (error) => end(connectionFailure(error)));
    client.on("authenticated", () => {
      live = { client, end };
      opened();
    });
    client.connect();

    return () => {
      if (live?.client === client) live = undefined;
      client.removeAllListeners().disconnect();
    };
  });

  /** Makes one call of the SDK, which takes no signal and rejects a refusal with the bare frame. */
  async function call<T>(signal: AbortSignal, request: (client: WSClient) => Promise<T>): Promise<T> {
    if (signal.aborted) throw new ChannelError("unavailable", "The call to WeCom was cancelled.");
    if (!live?.client.isConnected) throw lost("is not connected, and messages can leave only over its connection");
    const { client, end } = live;
    let giveUp = () => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        giveUp = () => reject(signal.reason);
        signal.addEventListener("abort", giveUp);
        request(client).then(resolve, reject);
      });
    } catch (thrown) {
      const refusal = answerSchema.safeParse(thrown).data;
      if (!refusal) throw new ChannelError("unknown", "WeCom gave no answer.");
      const error = wecomError(refusal.errcode);
      // The socket stays open in this state, though nothing passes.
      if (refusal.errcode === NOT_SUBSCRIBED) end(error);
      throw error;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  return { hold, call };
}

const lost = (what: string) => new ChannelError("unavailable", `WeCom ${what}.`);

const evicted = () =>
  new ChannelError(
    "unavailable",
    "Another program connected with this bot_id, and WeCom allows only one; stop it, or give it a robot of its own.",
    { retryAfterMs: WAIT_AFTER_EVICTION_MS },
  );

/** The SDK gives the code of a refused subscription only inside a sentence. */
function connectionFailure(error: Error): ChannelError {
  const errcode = /^Authentication failed.*\(code: (-?\d+)\)$/s.exec(error.message)?.[1];
  if (errcode) {
    const refusal = wecomError(Number(errcode));
    if (!isRefusal(refusal)) return refusal;
    return wecomError(Number(errcode), ["credentials", "check bot_id, secret and the robot's connection mode"]);
  }
  const status = /^Unexpected server response: (\d+)$/.exec(error.message)?.[1];
  if (status) return lost(`answered ${status} to a WebSocket request; check ws_url and any proxy`);
  return networkFailure(PLATFORM, error);
}
