import { once } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { HEARTBEAT_MS, keepAlive } from "./heartbeat.ts";

it("pings a quiet connection, and ends one that has stopped answering", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const peer = new WebSocket(`ws://127.0.0.1:${server.address().port}`, { autoPong: false });
  const [[socket]] = await Promise.all([once(server, "connection"), once(peer, "open")]);
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  keepAlive(socket);

  peer.once("ping", () => peer.pong());
  vi.advanceTimersByTime(HEARTBEAT_MS);
  await once(socket, "pong");
  vi.advanceTimersByTime(HEARTBEAT_MS);
  await once(peer, "ping");
  vi.advanceTimersByTime(HEARTBEAT_MS);
  await Promise.all([once(peer, "close"), once(socket, "close")]);
  expect(vi.getTimerCount()).toBe(0);
});
