import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as Lark from "@larksuiteoapi/node-sdk";
import type { WebSocket } from "ws";
import { z } from "zod";
import { ChannelError, type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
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

/** `import` would take twice the time and memory, scanning the SDK's one huge file for its exports. */
const loadSdk = (): typeof Lark => createRequire(import.meta.url)("@larksuiteoapi/node-sdk");

/** One SDK client for each connection. Left to reconnect, it retries bad credentials forever and gives up on "busy". */
export function connector(api: Api, handle: EventHandler, settings: FeishuSettings, { log }: ChannelHost) {
  const { app_id, app_secret, api_url, proxy } = settings;
  // Loading blocks the process, on a busy machine for longer than a lease lasts, so it is done before any is held.
  const { WSClient, EventDispatcher, LoggerLevel } = loadSdk();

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

  async function hold(signal: AbortSignal, onOpen: () => void): Promise<void> {
    const [endpoint, agent] = await Promise.all([discover(signal), proxyAgent(proxy)]);
    if (signal.aborted) return;

    let end: (what?: string) => void = () => {};
    const ended = new Promise<string | undefined>((resolve) => {
      end = resolve;
    });
    const stop = () => end();
    signal.addEventListener("abort", stop);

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
        onOpen();
      },
      onError: () => end("did not open the long connection; check that the network and any proxy allow WebSockets"),
    });
    const startReading = deferReading(client);
    // With reconnection off, no callback tells of a lost socket.
    const watch = setInterval(() => {
      const { state } = client.getConnectionStatus();
      if (state !== "connecting" && state !== "connected") end("closed the long connection, or went silent");
    }, WATCH_EVERY_MS);

    const events = inOrder(handle, log);
    // The stock dispatcher flattens the envelope; this way both modes read the same one.
    await client.start({ eventDispatcher: Object.assign(new EventDispatcher(logging), { invoke: events.handle }) });

    const failure = await ended;
    clearInterval(watch);
    signal.removeEventListener("abort", stop);
    await events.drain();
    client.close({ force: true });
    if (failure) throw new ChannelError("unavailable", `Feishu ${failure}.`);
  }

  return (signal: AbortSignal, onOpen: () => void) =>
    hold(signal, onOpen).catch((error) => {
      if (!signal.aborted) throw error;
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

/** The SDK handles events side by side, which could store a question after its follow-up. */
function inOrder(handle: EventHandler, log: Log) {
  let last: Promise<unknown> = Promise.resolve();
  let draining = false;
  return {
    handle(payload: unknown) {
      if (draining) return Promise.reject(new Error("The connection is closing."));
      const handled = last.then(() => handle(payload));
      last = handled.catch((err) => log.error({ err }, "Could not store an event from Feishu"));
      return handled;
    },
    /** Resolves once the SDK has acknowledged all that was stored. */
    async drain() {
      draining = true;
      await last;
      await nextTurn();
    },
  };
}

/** Keeps the opening words of a complaint. The rest may quote a frame, which holds the verification token. */
function sdkLogger(log: Log) {
  const warn = (parts: unknown) => log.warn(`Feishu SDK: ${[parts].flat().join(" ").split(/[:,]/)[0]}`);
  const ignore = () => {};
  return { error: warn, warn, info: ignore, debug: ignore, trace: ignore };
}
