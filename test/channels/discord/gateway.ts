import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import type { ServerRequest } from "../support/server.ts";

/** Guilds, their messages, direct messages and message content. */
const INTENTS = 37_377;

interface Session {
  events: string[];
  socket: WebSocket;
}

/** The gateway: logins, heartbeats, and sessions that replay what they missed. */
export function createGateway(accepts: (token: string) => boolean, ready: () => object) {
  const sessions = new Map<string, Session>();

  function dispatch(session: Session, t: string, d: unknown) {
    const frame = JSON.stringify({ op: 0, t, s: session.events.length + 1, d });
    session.events.push(frame);
    session.socket.send(frame, () => {});
  }

  function identify(socket: WebSocket, intents: number) {
    gateway.identifies++;
    if (intents !== INTENTS || !gateway.grantsMessageContent) return socket.close(4014);
    const session = { events: [], socket };
    const session_id = randomUUID();
    sessions.set(session_id, session);
    dispatch(session, "READY", { v: 10, session_id, ...ready() });
    gateway.afterLogin();
  }

  function resume(socket: WebSocket, { session_id, seq }: { session_id: string; seq: number }) {
    const session = sessions.get(session_id);
    if (!session) return socket.send(JSON.stringify({ op: 9, d: false }));
    if (seq > session.events.length) return socket.close(4007);
    session.socket = socket;
    for (const frame of session.events.slice(seq)) socket.send(frame);
    dispatch(session, "RESUMED", {});
  }

  const gateway = {
    identifies: 0,
    heartbeatMs: 41_250,
    grantsMessageContent: true,
    /** What this announces reaches the client in the same read as READY. */
    afterLogin() {},
    /** As after a few minutes away. */
    expireSessions: () => sessions.clear(),
    announce(t: string, d: unknown) {
      for (const session of sessions.values()) dispatch(session, t, d);
    },

    serve(socket: WebSocket, { query }: ServerRequest) {
      if (query.get("v") !== "10" || query.get("encoding") !== "json") return socket.close(4012);
      socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: gateway.heartbeatMs } }));
      socket.on("message", (frame) => {
        const { op, d } = JSON.parse(String(frame));
        if (op === 1) socket.send(JSON.stringify({ op: 11 }));
        else if (!accepts(d.token)) socket.close(4004);
        else if (op === 2) identify(socket, d.intents);
        else if (op === 6) resume(socket, d);
        else socket.close(4001);
      });
      socket.on("close", (code) => {
        if (code !== 1000 && code !== 1001) return;
        for (const [id, session] of sessions) if (session.socket === socket) sessions.delete(id);
      });
    },
  };
  return gateway;
}
