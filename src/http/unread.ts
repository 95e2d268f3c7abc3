import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";

export const UNREAD_JOB = "http:unread";

const PATIENCE_MS = 30 * SECOND_MS;
/** A write shows no progress until it has all gone, so a large one is given the time that a poor link needs. */
const SLOWEST_BYTES_PER_MS = 16;
const MOST_UNREAD_BYTES = 32 * 2 ** 20;

interface Stall {
  socket: Socket;
  /** How much had left when it began. */
  sentBytes: number;
  sinceMs: number;
  allowedMs: number;
}

/**
 * Hangs up on clients that stop reading, since what they leave unread stays in our memory. It watches connections, so
 * it covers every kind of answer: streams, downloads and WebSockets.
 */
export function dropUnreadAnswers(server: FastifyInstance, { background, clock, log }: Runtime): void {
  const connections = new Map<Socket, Stall | undefined>();
  server.addHook("onRequest", ({ raw: { socket } }, _reply, next) => {
    if (!connections.has(socket)) connections.set(socket, undefined);
    next();
  });

  /** Those from which nothing has left since the last look, the oldest first. */
  function findStalls(nowMs: number): Stall[] {
    const stalls: Stall[] = [];
    for (const [socket, earlier] of connections) {
      const { bytesWritten, writableLength, destroyed } = socket;
      const sentBytes = bytesWritten - writableLength;
      const allowedMs = PATIENCE_MS + writableLength / SLOWEST_BYTES_PER_MS;
      if (destroyed) connections.delete(socket);
      else if (!writableLength) connections.set(socket, undefined);
      else if (earlier?.sentBytes === sentBytes) stalls.push(earlier);
      else connections.set(socket, { socket, sentBytes, sinceMs: nowMs, allowedMs });
    }
    return stalls.sort((a, b) => a.sinceMs - b.sinceMs);
  }

  background.add({
    name: UNREAD_JOB,
    everyMs: SECOND_MS,
    async run() {
      const nowMs = clock.now().getTime();
      const stalls = findStalls(nowMs);
      let unreadBytes = stalls.reduce((sum, { socket }) => sum + socket.writableLength, 0);
      let dropped = 0;
      for (const { socket, sinceMs, allowedMs } of stalls) {
        // One answer may be larger than the limit by itself.
        const isCrowded = unreadBytes - socket.writableLength > MOST_UNREAD_BYTES;
        if (!isCrowded && nowMs - sinceMs <= allowedMs) continue;
        unreadBytes -= socket.writableLength;
        socket.destroy();
        dropped++;
      }
      if (dropped > 0) log.warn({ clients: dropped }, "Hung up on clients that had stopped reading");
    },
  });
}
