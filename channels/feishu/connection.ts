import { setImmediate as nextTurn } from "node:timers/promises";
import type * as Lark from "@larksuiteoapi/node-sdk";
import type { WebSocket } from "ws";
import { z } from "zod";
import { ChannelError, type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
import { holdConnection } from "../kit/connection.ts";
import { proxyAgent } from "../kit/proxy.ts";
import type { Api } from "./api.ts";
import type { EventHandler } from "./events.ts";
import type { FeishuSettings } from "./settings.ts";

const HANDSHAKE_TIMEOUT_MS = 15 * SECOND_MS;
const PONG_TIMEOUT_SECONDS = 10;
const WATCH_EVERY_MS = 250;

const endpointSchema = z.object({
  code: z.literal(0),
  data: z.object({ URL: z.string(), ClientConfig: z.looseObject({ PingInterval: z.number().positive() }) }),
});

/** One SDK client for each connection. Left to reconnect, it retries bad credentials forever and gives up on "busy". */
export async function connector(api: Api, handle: EventHandler, settings: FeishuSettings, { log }: ChannelHost) {
  const { app_id, app_secret, api_url, proxy } = settings;
  // Loading blocks the process, on a busy machine for longer than a lease lasts, so it is done before any is held.
  const { WSClient, EventDispatcher, LoggerLevel } = await import("./sdk.bundle.ts");

  async function discover(signal: AbortSignal) {
    const json = { AppID: app_id, AppSecret: app_secret };
    try {
      return await api.callWithoutToken("/callback/ws/endpoint", endpointSchema, { json, signal });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A wrong secret can pass for an internal error here. Asking for a token names it.
      await api.renewToken(signal);
      throw new ChannelError("unavailable", `No long connection was granted. ${error.message}`);
    }
  }

  return holdConnection("Feishu", async ({ signal, opened, every, inTurn, handled, lose }) => {
    const [endpoint, agent] = await Promise.all([discover(signal), proxyAgent(proxy)]);
    signal.throwIfAborted();

    const logging = { logger: sdkLogger(log), loggerLevel: LoggerLevel.warn };
    const client = new WSClient({
      ...logging,
      appId: app_id,
      appSecret: app_secret,
      domain: api_url,
      agent,
      // Its only request is for the endpoint, which is already here.
      httpInstance: { request: async () => endpoint } as unknown as Lark.HttpInstance,
      autoReconnect: false,
      handshakeTimeoutMs: HANDSHAKE_TIMEOUT_MS,
      // Off by default, and each ping restarts it, so it must run out before the next.
      wsConfig: { pingTimeout: Math.min(PONG_TIMEOUT_SECONDS, endpoint.data.ClientConfig.PingInterval / 2) },
      onReady() {
        startReading();
        opened();
      },
      onError: () => lose("did not open the long connection; check that the network and any proxy allow WebSockets"),
    });
    const startReading = deferReading(client);
    // With reconnection off, no callback tells of a lost socket.
    every(WATCH_EVERY_MS, () => {
      const { state } = client.getConnectionStatus();
      if (state !== "connecting" && state !== "connected") lose("closed the long connection, or went silent");
    });

    let isClosing = false;
    /** The SDK handles events side by side. One that is refused is sent again, so the connection stays up. */
    async function invoke(payload: unknown) {
      if (isClosing) throw new Error("The connection is closing.");
      const [outcome] = await inTurn(() => Promise.allSettled([handle(payload)]));
      if (outcome.status === "fulfilled") return outcome.value;
      log.error({ err: outcome.reason }, "Could not store an event from Feishu");
      throw outcome.reason;
    }
    // The stock dispatcher flattens the envelope; this way both modes read the same one.
    await client.start({ eventDispatcher: Object.assign(new EventDispatcher(logging), { invoke }) });

    return async () => {
      isClosing = true;
      await handled();
      // By then the SDK has acknowledged all that was stored.
      await nextTurn();
      client.close({ force: true });
    };
  });
}

/** Private in the SDK, which offers no other way to its socket. */
interface Internals {
  wsConfig: { setWSInstance(socket: WebSocket | null): void; getWSInstance(): WebSocket | null };
}

/**
 * The SDK starts to listen a moment after its socket opens, and would drop what came together with the handshake.
 * This pauses the socket as it opens, and returns what resumes it.
 */
function deferReading(client: Lark.WSClient): () => void {
  const { wsConfig } = client as unknown as Internals;
  const adopt = wsConfig.setWSInstance.bind(wsConfig);
  wsConfig.setWSInstance = (socket) => {
    socket?.pause();
    adopt(socket);
  };
  return () => wsConfig.getWSInstance()?.resume();
}

/** Keeps the opening words of a complaint. The rest may quote a frame, which holds the verification token. */
function sdkLogger(log: Log) {
  const warn = (parts: unknown) => log.warn(`Feishu SDK: ${[parts].flat().join(" ").split(/[:,]/)[0]}`);
  const ignore = () => {};
  return { error: warn, warn, info: ignore, debug: ignore, trace: ignore };
}
