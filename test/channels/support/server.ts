import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { type WebSocket, WebSocketServer } from "ws";

export interface ServerRequest {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string | undefined>;
  body: Buffer;
  json(): ReturnType<typeof JSON.parse>;
  /** Multipart or URL-encoded. */
  form(): Promise<FormData>;
  /** Aborts when the client hangs up, which ends a long poll. */
  closed: AbortSignal;
}

/** A string or Buffer body is sent as it is, any other as JSON. "cut" closes the connection; "hang" never answers. */
export type Reply = { status?: number; headers?: Record<string, string>; body?: unknown } | "cut" | "hang";

export interface Handlers {
  http(request: ServerRequest): Reply | Promise<Reply>;
  /** Returns an HTTP status to refuse a WebSocket. */
  refuseSocket?(request: ServerRequest): number | undefined;
  socket?(socket: WebSocket, request: ServerRequest): void;
}

export interface Server {
  url: string;
  wsUrl: string;
  /** The open WebSockets. */
  sockets: Set<WebSocket>;
  /** Every HTTP request and WebSocket upgrade, with the port that it came from. */
  visits: { kind: "http" | "socket"; fromPort: number }[];
  /** What handlers threw. The contract fails on any, so throw for a request that the platform would not understand. */
  errors: unknown[];
  /** The next request for such a path gets this reply instead of the platform's. */
  answerNext(path: RegExp, reply: Reply): void;
  /** The next request for such a path waits for `until`. Resolves when it arrives. */
  holdNext(path: RegExp, until: Promise<unknown>): Promise<void>;
  /** Cuts every connection without a goodbye. */
  dropConnections(): void;
  /** Open WebSockets and requests under way stay connected, but nothing passes any more. New ones work. */
  silenceConnections(): void;
  stop(): Promise<void>;
}

/** HTTP and WebSocket on one free loopback port. */
export async function startServer(handlers: Handlers): Promise<Server> {
  const connections = new Set<Socket>();
  const sockets = new Set<WebSocket>();
  const visits: Server["visits"] = [];
  const errors: unknown[] = [];
  const detours = new Map<RegExp, () => Promise<Reply | undefined>>();
  let silencings = 0;

  async function answer(request: ServerRequest): Promise<Reply> {
    for (const [path, detour] of detours) {
      if (!path.test(request.path)) continue;
      detours.delete(path);
      return (await detour()) ?? handlers.http(request);
    }
    return handlers.http(request);
  }

  const http = createServer(async (incoming, response) => {
    visits.push({ kind: "http", fromPort: incoming.socket.remotePort ?? 0 });
    const silencingsBefore = silencings;
    const closed = new AbortController();
    response.on("close", () => closed.abort());
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;

    let reply: Reply = { status: 500 };
    try {
      reply = await answer(toRequest(incoming, bytes, closed.signal));
    } catch (error) {
      errors.push(error);
    }
    if (reply === "hang" || silencings > silencingsBefore) return;
    if (reply === "cut") return void incoming.socket.destroy();
    const { status = 200, headers, body = "" } = reply;
    const raw = typeof body === "string" || Buffer.isBuffer(body);
    response.writeHead(status, { "content-type": raw ? "text/plain" : "application/json", ...headers });
    response.end(raw ? body : JSON.stringify(body));
  });
  http.on("connection", (connection) => {
    connections.add(connection.on("close", () => connections.delete(connection)));
  });

  const upgrades = new WebSocketServer({ noServer: true });
  http.on("upgrade", (incoming, connection, head) => {
    visits.push({ kind: "socket", fromPort: incoming.socket.remotePort ?? 0 });
    const closed = new AbortController();
    connection.on("close", () => closed.abort()).on("error", () => connection.destroy());
    const request = toRequest(incoming, Buffer.alloc(0), closed.signal);
    const refusal = handlers.socket ? handlers.refuseSocket?.(request) : 404;
    if (refusal) return void connection.end(`HTTP/1.1 ${refusal} Refused\r\nContent-Length: 0\r\n\r\n`);
    upgrades.handleUpgrade(incoming, connection, head, (socket) => {
      sockets.add(socket.on("close", () => sockets.delete(socket)).on("error", () => socket.terminate()));
      handlers.socket?.(socket, request);
    });
  });

  // An idle connection that closed just as a client reused it would be a fault that no test asked for.
  http.keepAliveTimeout = 0;
  await once(http.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(http.address() as AddressInfo).port}`;

  function dropConnections() {
    for (const socket of sockets) socket.terminate();
    sockets.clear();
    for (const connection of connections) connection.destroy();
  }

  return {
    url: `http://${address}`,
    wsUrl: `ws://${address}`,
    sockets,
    visits,
    errors,
    answerNext: (path, reply) => void detours.set(path, async () => reply),
    holdNext: (path, until) =>
      new Promise((arrived) =>
        detours.set(path, async () => {
          arrived();
          await until;
          return undefined;
        }),
      ),
    dropConnections,
    silenceConnections() {
      silencings++;
      for (const socket of sockets) Object.assign(socket, { send() {}, ping() {}, close() {} }).pause();
      sockets.clear();
    },
    async stop() {
      const stopped = new Promise((resolve) => http.close(resolve));
      dropConnections();
      await stopped;
    },
  };
}

function toRequest({ method = "GET", url = "/", headers }: IncomingMessage, body: Buffer, closed: AbortSignal) {
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  return {
    method,
    path: pathname,
    query: searchParams,
    headers: headers as ServerRequest["headers"],
    body,
    closed,
    json: () => JSON.parse(body.toString()),
    form: () => new Response(body, { headers: { "content-type": headers["content-type"] ?? "" } }).formData(),
  } satisfies ServerRequest;
}
