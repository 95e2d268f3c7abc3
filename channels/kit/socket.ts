import { WebSocket } from "ws";
import { ChannelError } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
import { faultOfStatus, networkFailure } from "./failures.ts";
import { proxyAgent } from "./proxy.ts";

const HANDSHAKE_TIMEOUT_MS = 15 * SECOND_MS;
const MAX_UNANSWERED_PINGS = 2;

export interface Socket {
  /** Sends a Buffer as a binary frame and anything else as JSON. Does nothing once the connection has ended. */
  send(frame: object): void;
  /** Ends the connection: with no error where the platform asked for a fresh one. */
  end(error?: ChannelError): void;
}

export interface SocketOptions<Frame> {
  platform: string;
  url: string;
  headers?: Record<string, string>;
  proxy: string | undefined;
  log: Log;
  signal: AbortSignal;
  heartbeatMs: number;
  /** The platform's own heartbeat. Default: a WebSocket ping. */
  ping?(socket: Socket): void;
  /** Throws for a malformed frame, which is logged and skipped. */
  parse(data: Buffer): Frame;
  onOpen?(socket: Socket): void | Promise<void>;
  /** Called for one frame at a time, in order. If it throws, the connection fails and later frames are dropped. */
  onFrame(frame: Frame, socket: Socket): void | Promise<void>;
  /** Explains a close code that means more than a lost connection. */
  explainClose?(code: number): ChannelError | undefined;
}

/** Holds one WebSocket on the terms of `Channel.connect`. It settles only after every frame received is handled. */
export async function holdSocket<Frame>(options: SocketOptions<Frame>): Promise<void> {
  const { platform, signal, log } = options;
  const agent = await proxyAgent(options.proxy);
  if (signal.aborted) return;
  const ws = new WebSocket(options.url, { headers: options.headers, agent });
  const lost = (what: string) => new ChannelError("unavailable", `${platform} ${what}.`);

  let end: (error?: unknown) => void = () => {};
  const ended = new Promise<unknown>((resolve) => {
    end = resolve;
  });
  const socket: Socket = {
    end,
    send(frame) {
      if (ws.readyState === WebSocket.OPEN) ws.send(Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
    },
  };

  let handled = Promise.resolve();
  const inTurn = (work: () => void | Promise<void>) => {
    handled = handled.then(work);
    handled.catch(end);
  };

  let unansweredPings = 0;
  const heard = () => {
    unansweredPings = 0;
  };
  const beat = () => {
    if (ws.readyState !== WebSocket.OPEN) return;
    if (unansweredPings++ >= MAX_UNANSWERED_PINGS) end(lost("went silent"));
    else if (options.ping) options.ping(socket);
    else ws.ping();
  };

  // The timeout of ws itself does not cover a proxy that never answers.
  const handshake = setTimeout(() => end(lost("did not open the connection in time")), HANDSHAKE_TIMEOUT_MS);
  const heartbeat = setInterval(beat, options.heartbeatMs);
  const stop = () => end();
  signal.addEventListener("abort", stop);

  ws.on("open", () => {
    clearTimeout(handshake);
    inTurn(() => options.onOpen?.(socket));
  });
  ws.on("message", (data: Buffer) => {
    heard();
    try {
      const frame = options.parse(data);
      inTurn(() => options.onFrame(frame, socket));
    } catch {
      // A parser's message quotes the frame, which may hold a secret.
      log.warn({ bytes: data.length }, `Skipped a malformed frame from ${platform}`);
    }
  });
  ws.on("ping", heard).on("pong", heard);
  ws.on("unexpected-response", (_request, { statusCode = 500 }) => {
    const message = `${platform} answered ${statusCode} to a WebSocket request; check the credentials and any proxy.`;
    end(
      new ChannelError(statusCode === 401 || statusCode === 429 ? faultOfStatus(statusCode) : "unavailable", message),
    );
  });
  ws.on("error", (error) => end(networkFailure(platform, error)));
  ws.on("close", (code) => end(options.explainClose?.(code) ?? lost(`closed the connection (code ${code})`)));

  const failure = await ended;
  clearTimeout(handshake);
  clearInterval(heartbeat);
  signal.removeEventListener("abort", stop);
  ws.removeAllListeners("message");
  // The socket stays up meanwhile, so that the last frames can still be acknowledged.
  await handled.finally(() => ws.terminate());
  if (failure) throw failure;
}
