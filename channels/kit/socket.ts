import { WebSocket } from "ws";
import { ChannelError } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
import type { Close, Connection } from "./connection.ts";
import { faultOfStatus, networkFailure } from "./failures.ts";
import { proxyAgent } from "./proxy.ts";

const HANDSHAKE_TIMEOUT_MS = 15 * SECOND_MS;
const MAX_UNANSWERED_PINGS = 2;

/** Sends a Buffer as a binary frame and anything else as JSON. Does nothing once the connection has ended. */
export type Send = (frame: object) => void;

interface SocketOptions<Frame> {
  url: string;
  headers?: Record<string, string>;
  proxy: string | undefined;
  log: Log;
  heartbeatMs: number;
  /** The platform's own heartbeat. Default: a WebSocket ping. */
  ping?(send: Send): void;
  /** Throws for a malformed frame, which is logged and skipped. */
  parse(data: Buffer): Frame;
  onOpen?(): void;
  /** Called for one frame at a time, in order. If it throws, the connection fails and later frames are dropped. */
  onFrame(frame: Frame, send: Send): void | Promise<void>;
}

/** For a platform with no SDK, or none that can be trusted with its socket. */
export async function openSocket<Frame>(connection: Connection, options: SocketOptions<Frame>): Promise<Close> {
  const { platform, signal, end, lose } = connection;
  const agent = await proxyAgent(options.proxy);
  signal.throwIfAborted();
  const ws = new WebSocket(options.url, { headers: options.headers, agent });
  const send: Send = (frame) => {
    if (ws.readyState === WebSocket.OPEN) ws.send(Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
  };

  let unansweredPings = 0;
  const heard = () => {
    unansweredPings = 0;
  };
  connection.every(options.heartbeatMs, () => {
    if (ws.readyState !== WebSocket.OPEN) return;
    if (unansweredPings++ >= MAX_UNANSWERED_PINGS) lose("went silent");
    else if (options.ping) options.ping(send);
    else ws.ping();
  });

  // The timeout of ws itself does not cover a proxy that never answers.
  ws.on("open", connection.openWithin(HANDSHAKE_TIMEOUT_MS)).on("open", () => options.onOpen?.());
  ws.on("message", (data: Buffer) => {
    heard();
    try {
      const frame = options.parse(data);
      connection.inTurn(() => options.onFrame(frame, send));
    } catch {
      // A parser's message quotes the frame, which may hold a secret.
      options.log.warn({ bytes: data.length }, `Skipped a malformed frame from ${platform}`);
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
  ws.on("close", (code) => lose(`closed the connection (code ${code})`));

  return async () => {
    ws.removeAllListeners("message");
    // The socket stays up meanwhile, so that the last frames can still be acknowledged.
    await connection.handled().finally(() => ws.terminate());
  };
}
