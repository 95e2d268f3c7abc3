import { EventEmitter, once } from "node:events";
import { setImmediate as nextTick } from "node:timers/promises";
import type {
  ClientConnection,
  ContentBlock,
  PromptResponse,
  RequestPermissionOutcome,
  RequestPermissionRequest,
  SessionUpdate,
} from "@agentclientprotocol/sdk";
import type { Redactor } from "../../../core/redact/redact.ts";
import { formatDuration } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { AcpSettings } from "./config.ts";
import { openTransport, type Transport } from "./transport.ts";

/** Bounds what an agent can pile up while nobody listens, as during a wait for approval. */
const MOST_QUEUED = 100_000;
const CANCELLED: RequestPermissionOutcome = { outcome: "cancelled" };

export interface Permission extends RequestPermissionRequest {
  /** Only the first answer counts. */
  answer(outcome: RequestPermissionOutcome): void;
}

export type LinkEvent =
  | { kind: "update"; update: SessionUpdate }
  | { kind: "permission"; permission: Permission }
  | { kind: "ended"; response: PromptResponse }
  /** The agent answered the prompt with an error. */
  | { kind: "failed"; why: string }
  | { kind: "gone"; why: string };

/** One process or connection with one ACP session. A turn is read from it in order, by however many runs it takes. */
export class Link {
  host = "";
  takesImages = false;
  readonly #closing = new AbortController();
  readonly #queue: LinkEvent[] = [];
  readonly #arrivals = new EventEmitter();
  readonly #unanswered = new Set<Permission>();
  readonly #redact: Redactor["redact"];
  #transport?: Transport;
  #connection?: ClientConnection;
  #sessionId = "";
  #turn: "none" | "open" | "cancelled" = "none";

  constructor(redact: Redactor["redact"]) {
    this.#redact = redact;
  }

  /** Its reason says why, in a sentence. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  async start(acp: AcpSettings, signal: AbortSignal): Promise<void> {
    const late = `It was not ready within ${formatDuration(acp.start_timeout)}. Check that it speaks ACP.`;
    const timer = setTimeout(() => this.close(late), acp.start_timeout);
    const abandon = () => this.close("It was stopped.");
    signal.addEventListener("abort", abandon);
    try {
      await this.#connect(acp);
    } catch (error) {
      this.close(await this.#explain(error));
      throw new Error(this.closed.reason);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abandon);
    }
  }

  prompt(prompt: ContentBlock[]): void {
    this.#turn = "open";
    void this.#connection?.agent
      .request("session/prompt", { sessionId: this.#sessionId, prompt })
      .then(
        (response): LinkEvent => ({ kind: "ended", response }),
        async (error): Promise<LinkEvent> => ({ kind: "failed", why: await this.#explain(error) }),
      )
      .then(async (ending) => {
        // The SDK may still be handing over updates that came before the response.
        await nextTick();
        this.#push(ending);
        this.#turn = "none";
        this.#dismissPermissions();
      });
  }

  async next(signal: AbortSignal): Promise<LinkEvent> {
    for (;;) {
      signal.throwIfAborted();
      const event = this.#queue.shift();
      if (event) return event;
      if (this.closed.aborted) return { kind: "gone", why: this.closed.reason };
      await once(this.#arrivals, "arrival", { signal });
    }
  }

  isWaitingFor(permission: Permission): boolean {
    return this.#unanswered.has(permission);
  }

  cancel(): void {
    if (this.#turn !== "open") return;
    this.#turn = "cancelled";
    this.#connection?.agent.notify("session/cancel", { sessionId: this.#sessionId }).catch(() => {});
    this.#dismissPermissions();
  }

  close(why: string): void {
    if (this.closed.aborted) return;
    this.#closing.abort(why);
    this.#unanswered.clear();
    this.#transport?.end();
    this.#connection?.close();
    this.#arrivals.emit("arrival");
  }

  async #connect(acp: AcpSettings): Promise<void> {
    const { client, PROTOCOL_VERSION } = await import("@agentclientprotocol/sdk");
    const transport = await openTransport(acp, this.#redact);
    if (this.closed.aborted) transport.end();
    this.closed.throwIfAborted();
    this.#transport = transport;
    this.host = transport.host;
    this.#connection = client()
      .onNotification("session/update", ({ params: { update } }) => this.#push({ kind: "update", update }))
      .onRequest("session/request_permission", async ({ params }) => ({ outcome: await this.#ask(params) }))
      .connect(transport.stream);
    void transport.gone.then((why) => this.close(why));
    void this.#connection.closed.then(transport.end);

    // No file or terminal capability is offered, so the agent can do nothing through this process.
    const { agent } = this.#connection;
    const hello = await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
    if (hello.protocolVersion !== PROTOCOL_VERSION) {
      throw new Error(`It speaks version ${hello.protocolVersion} of ACP, and version ${PROTOCOL_VERSION} is needed.`);
    }
    this.takesImages = hello.agentCapabilities?.promptCapabilities?.image ?? false;
    try {
      if (acp.auth_method) await agent.request("authenticate", { methodId: acp.auth_method });
      this.#sessionId = (await agent.request("session/new", { cwd: acp.cwd, mcpServers: [] })).sessionId;
    } catch (error) {
      const methods = hello.authMethods?.map(({ id }) => id).join(", ");
      throw methods ? new Error(`${describeError(error)}. Check its key, and auth_method (${methods}).`) : error;
    }
    if (acp.mode) await agent.request("session/set_mode", { sessionId: this.#sessionId, modeId: acp.mode });
  }

  /** A request that fails with its connection says only that it closed. The transport knows why. */
  async #explain(error: unknown): Promise<string> {
    if (this.#connection?.signal.aborted) await this.#transport?.gone;
    return describeError(error);
  }

  async #ask(request: RequestPermissionRequest): Promise<RequestPermissionOutcome> {
    if (this.#turn !== "open") return CANCELLED;
    return new Promise((resolve) => {
      const permission: Permission = {
        ...request,
        answer: (outcome) => {
          if (this.#unanswered.delete(permission)) resolve(outcome);
        },
      };
      this.#unanswered.add(permission);
      this.#push({ kind: "permission", permission });
    });
  }

  #dismissPermissions(): void {
    for (const permission of this.#unanswered) permission.answer(CANCELLED);
  }

  #push(event: LinkEvent): void {
    if (this.#turn === "none" || this.closed.aborted) return;
    if (this.#queue.push(event) > MOST_QUEUED) this.close("It sent more than could be kept.");
    this.#arrivals.emit("arrival");
  }
}
