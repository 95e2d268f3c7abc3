import type { IncomingMessage } from "node:http";
import { DEFAULT_MAX_MESSAGE_BYTES } from "@agentclientprotocol/sdk";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { WebSocket, WebSocketServer } from "ws";
import { keepAlive } from "../../../core/net/heartbeat.ts";
import { RateLimits } from "../../../core/net/rate-limits.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../../core/util/json.ts";
import type { ApiIntake } from "../../../gateway/api/said.ts";
import { agentFor } from "./agent.ts";
import type { Peer } from "./conversation.ts";

const GOING_AWAY = 1001;
const POLICY_VIOLATION = 1008;
const MESSAGE_TOO_BIG = 1009;

/** Keeps a message that is nested too deeply from the SDK, which reads the socket by itself. */
class ShallowSocket extends WebSocket {
  override emit(event: string | symbol, ...args: unknown[]): boolean {
    if (event !== "message" || !nestsTooDeeply(String(args[0]))) return super.emit(event, ...args);
    this.close(MESSAGE_TOO_BIG, TOO_DEEP);
    return true;
  }
}

/** The open connections. */
export class Editors {
  readonly #apiIntake: ApiIntake;
  readonly #sockets: WebSocketServer;
  readonly #limits: RateLimits;
  readonly #dismissed = new WeakSet<WebSocket>();

  constructor(apiIntake: ApiIntake) {
    this.#apiIntake = apiIntake;
    this.#limits = new RateLimits(apiIntake.runtime.clock);
    // Above what a prompt may hold, so that one which is too large gets an error and keeps its connection.
    const maxPayload = Math.max(DEFAULT_MAX_MESSAGE_BYTES, 2 * apiIntake.bodyLimit);
    this.#sockets = new WebSocketServer({ noServer: true, maxPayload, WebSocket: ShallowSocket });
  }

  accept(request: IncomingMessage, head: Buffer, caller: Pick<Peer, "identify" | "agent">): void {
    this.#sockets.handleUpgrade(request, request.socket, head, (socket) => {
      const gone = new AbortController();
      socket.on("close", () => gone.abort());
      socket.on("error", () => socket.terminate());
      const peer: Peer = { ...caller, gone: gone.signal, wasDismissed: () => this.#dismissed.has(socket) };
      keepAlive(socket, () =>
        caller.identify().catch((error) => {
          if (error instanceof Refusal) socket.close(POLICY_VIOLATION, "The key was revoked or has expired.");
        }),
      );
      new AcpServer({ agent: agentFor(this.#apiIntake, peer, this.#limits) }).prepareWebSocketUpgrade().accept(socket);
    });
  }

  close(): void {
    this.#sockets.close();
    for (const socket of this.#sockets.clients) {
      if (socket.readyState === socket.OPEN) this.#dismissed.add(socket);
      socket.close(GOING_AWAY, "Dutyroom is shutting down.");
      socket.terminate();
    }
  }
}
