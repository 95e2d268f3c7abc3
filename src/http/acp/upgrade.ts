import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";

/**
 * Sends WebSocket handshakes for `path` through the router, so they meet the hooks that any request meets.
 * Returns the bytes that followed each such handshake, by its request.
 */
export function routeHandshakes(app: FastifyInstance, path: string): WeakMap<IncomingMessage, Buffer> {
  const handshakes = new WeakMap<IncomingMessage, Buffer>();
  app.server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    const isOurs = request.url?.split("?")[0] === path && request.headers.upgrade?.toLowerCase() === "websocket";
    if (!isOurs) {
      // With a listener here, Node parses no body after any `Upgrade` header, and Java's client sends one for h2c.
      socket.unshift(Buffer.concat([headWithoutUpgrade(request), head]));
      return void app.server.emit("connection", socket);
    }
    handshakes.set(request, head);
    socket.on("error", () => socket.destroy());
    const refusal = new ServerResponse(request);
    refusal.shouldKeepAlive = false;
    refusal.assignSocket(socket);
    refusal.on("finish", () => socket.destroySoon());
    app.routing(request, refusal);
  });
  return handshakes;
}

function headWithoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const headers = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== "upgrade" ? `${name}: ${rawHeaders[at + 1]}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${headers.join("")}\r\n`, "latin1");
}
