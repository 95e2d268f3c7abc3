import {
  type ContentBlock,
  client,
  PROTOCOL_VERSION,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
  type SessionUpdate,
  type Stream,
} from "@agentclientprotocol/sdk";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { WebSocket } from "ws";
import { tidyAfterTest } from "./cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom } from "./dutyroom.ts";

/** The SDK may still be handing over updates that came before a response. */
const updatesHandedOver = () => new Promise((resolve) => setImmediate(resolve));

export const socketTo = (room: Dutyroom, key = ADMIN_TOKEN): Stream =>
  createWebSocketStream(`${room.app.url?.replace("http", "ws")}/acp`, {
    WebSocket,
    headers: { authorization: `Bearer ${key}` },
  });

/** The official client with a session open: a new one, or `earlier` reloaded. */
export async function openEditor(stream: Stream, earlier?: string) {
  const updates: SessionUpdate[] = [];
  const permissions: (RequestPermissionRequest & { answer(outcome: RequestPermissionOutcome): void })[] = [];
  const connection = client()
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest(
      "session/request_permission",
      ({ params }) =>
        new Promise((resolve) => permissions.push({ ...params, answer: (outcome) => resolve({ outcome }) })),
    )
    .connect(stream);
  tidyAfterTest(async () => connection.close());
  const { agent } = connection;
  const hello = await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
  const place = { cwd: "/", mcpServers: [] };
  if (earlier) await agent.request("session/load", { ...place, sessionId: earlier }).then(updatesHandedOver);
  const sessionId = earlier ?? (await agent.request("session/new", place)).sessionId;
  return {
    ...{ connection, hello, sessionId, updates, permissions },
    async prompt(said: string | ContentBlock[]) {
      const prompt: ContentBlock[] = typeof said === "string" ? [{ type: "text", text: said }] : said;
      updates.length = 0;
      return (await agent.request("session/prompt", { sessionId, prompt }).finally(updatesHandedOver)).stopReason;
    },
    cancel: () => agent.notify("session/cancel", { sessionId }),
    text: (from = "agent") =>
      updates.map((update) => (update.sessionUpdate === `${from}_message_chunk` ? update.content.text : "")).join(""),
    calls: () => updates.filter((update) => "toolCallId" in update),
  };
}
