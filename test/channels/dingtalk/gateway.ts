import type { WebSocket } from "ws";
import type { Handlers } from "../support/server.ts";
import { newId } from "./robot-emulator.ts";

/** The platform's end of Stream: one socket a ticket, and only the topics that it subscribed to. */
export function streamGateway(openSockets: () => Set<WebSocket>) {
  const tickets = new Map<string, string[]>();
  const topicsOf = new WeakMap<WebSocket, string[]>();
  /** The data of each answer, by the id of the frame that it answers. */
  const answers = new Map<string, string>();

  function push(type: "CALLBACK" | "SYSTEM", topic: string, data: unknown): string {
    const messageId = newId();
    const headers = { topic, messageId, contentType: "application/json", time: String(Date.now()) };
    const socket = [...openSockets()].find((one) => type === "SYSTEM" || topicsOf.get(one)?.includes(topic));
    socket?.send(JSON.stringify({ specVersion: "1.0", type, headers, data: JSON.stringify(data) }));
    // The socket stays open, and nothing more comes over it.
    if (socket && topic === "disconnect") topicsOf.delete(socket);
    return messageId;
  }

  const handlers: Omit<Handlers, "http"> = {
    refuseSocket: ({ query }) => (tickets.has(query.get("ticket") ?? "") ? undefined : 401),
    socket(socket, { query }) {
      const ticket = query.get("ticket") ?? "";
      topicsOf.set(socket, tickets.get(ticket) ?? []);
      tickets.delete(ticket);
      socket.on("message", (frame) => {
        const { code, headers, data } = JSON.parse(String(frame));
        if (code === 200 && typeof data === "string") answers.set(headers.messageId, data);
      });
    },
  };

  return {
    handlers,
    answers,
    push,

    issueTicket(subscriptions: { type: string; topic: string }[]): string {
      const ticket = newId();
      const topics = subscriptions.filter(({ type }) => type === "CALLBACK").map(({ topic }) => topic);
      tickets.set(ticket, topics);
      return ticket;
    },

    /** A repeat comes in a frame with a new id. */
    deliver(topic: string, data: unknown) {
      const frames = [push("CALLBACK", topic, data)];
      return {
        acknowledged: () => frames.some((id) => answers.has(id)),
        redeliver: () => void frames.push(push("CALLBACK", topic, data)),
      };
    },
  };
}
