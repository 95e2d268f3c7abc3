import type { WebSocket } from "ws";
import { SECOND_MS } from "../util/clock.ts";

/** Well inside the minute after which proxies commonly hang up. */
export const HEARTBEAT_MS = 25 * SECOND_MS;

/** Pings until the socket closes, and ends one whose last ping went unanswered. */
export function keepAlive(socket: WebSocket, onBeat?: () => void): void {
  let isAlive = true;
  const heartbeat = setInterval(() => {
    if (!isAlive) return socket.terminate();
    isAlive = false;
    if (socket.readyState === socket.OPEN) socket.ping();
    onBeat?.();
  }, HEARTBEAT_MS);
  socket.on("pong", () => {
    isAlive = true;
  });
  socket.on("close", () => clearInterval(heartbeat));
}
