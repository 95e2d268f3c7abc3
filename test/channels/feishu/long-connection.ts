import type { WebSocket } from "ws";
import type { Reply, ServerRequest } from "../support/server.ts";
import { CONTROL, DATA, decodeFrame, encodeFrame, SERVICE_ID } from "./frames.ts";
import { newId, type Tenant } from "./tenant.ts";

/** Smaller than any event, so that each one has to be put together again. */
const FRAGMENT_BYTES = 400;

export function longConnection({ app, state, secrets }: Tenant) {
  const config = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
  const accessKey = newId("");
  secrets.push(accessKey);
  const answers = new Map<string, { code: number; data?: string }>();
  /** While set, discovery fails with this code, or the socket's handshake with this status. */
  const refusing: { code?: number; status?: number } = {};

  const connection = {
    config,
    refusing,
    /** What this pushes reaches the client in the same read as the handshake. */
    afterHandshake() {},

    discover(request: ServerRequest, wsUrl: string): Reply {
      const { AppID, AppSecret } = request.json();
      // Wrong credentials are reported to look like an internal error.
      const code = state.revoked || AppID !== app.id || AppSecret !== app.secret ? 1000040343 : refusing.code;
      if (code) return { body: { code, msg: "system busy", data: { URL: "" } } };
      const URL = `${wsUrl}/ws/v2?device_id=1&access_key=${accessKey}&service_id=${SERVICE_ID}`;
      return { body: { code: 0, data: { URL, ClientConfig: config } } };
    },

    refuseSocket: ({ query }: ServerRequest) => (query.get("access_key") === accessKey ? refusing.status : 403),

    socket(socket: WebSocket) {
      socket.on("message", (data: Buffer) => {
        const { method, headers, payload } = decodeFrame(data);
        if (method === DATA) return void answers.set(headers.message_id ?? "", JSON.parse(String(payload)));
        const pong = { method: CONTROL, headers: { type: "pong" }, payload: Buffer.from(JSON.stringify(config)) };
        socket.send(encodeFrame(pong));
      });
      connection.afterHandshake();
    },

    /** Sends to one of the app's sockets, and returns a way to read the client's answer. */
    push(sockets: Set<WebSocket>, event: object) {
      const bytes = Buffer.from(JSON.stringify(event));
      const message_id = newId("");
      const sum = Math.ceil(bytes.length / FRAGMENT_BYTES);
      for (let seq = 0; seq < sum; seq++) {
        const headers = { type: "event", message_id, sum: `${sum}`, seq: `${seq}`, trace_id: message_id };
        const payload = bytes.subarray(seq * FRAGMENT_BYTES, (seq + 1) * FRAGMENT_BYTES);
        [...sockets].at(-1)?.send(encodeFrame({ method: DATA, headers, payload }));
      }
      return () => answers.get(message_id);
    },
  };
  return connection;
}
