import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import type { ChannelError } from "../../core/chat/channel.ts";
import { networkFailure } from "../kit/failures.ts";
import { proxyAgent } from "../kit/proxy.ts";
import { PLATFORM } from "./api.ts";

const FIRST_DISCORD_CLOSE_CODE = 4000;

/** The SDK's socket takes no proxy, so it is given a secret loopback address that leads to `url` through one. */
export async function openRelay(url: string, proxy: string, onFailure: (failure: ChannelError) => void) {
  const agent = await proxyAgent(proxy);
  const path = `/${randomUUID()}`;
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, path });
  server.on("connection", (near, request) => {
    const far = new WebSocket(url + request.url?.slice(path.length), { agent });
    far.on("message", (data, binary) => near.send(data, { binary }));
    near.on("message", (data, binary) => far.readyState === WebSocket.OPEN && far.send(data, { binary }));
    far.on("close", (code) => (code >= FIRST_DISCORD_CLOSE_CODE ? near.close(code) : near.terminate()));
    near.on("close", () => far.terminate());
    far.on("error", (error) => onFailure(networkFailure(PLATFORM, error)));
    near.on("error", () => far.terminate());
  });
  await once(server, "listening");
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`, close: () => server.close() };
}
