import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  type AgentContext,
  agent,
  type InitializeResponse,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Actor } from "../../../core/chat/roles.ts";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { mayPass } from "../../../core/db/unavailable.ts";
import type { RateLimits } from "../../../core/net/rate-limits.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { apiSession } from "../../../core/sessions/of-chats.ts";
import { openSession, sessionByKey } from "../../../core/sessions/sessions.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { type ApiIntake, sessionName } from "../../../gateway/api/said.ts";
import { type Ending, Turn } from "../../turn/turn.ts";
import { conversationOf, type Peer } from "./conversation.ts";
import { readPrompt } from "./prompt.ts";
import { commandsFor, replayOf } from "./updates.ts";
import { tell, viewerOf } from "./viewer.ts";

const INTERNAL_ERROR = -32603;
const INVALID_PARAMS = -32602;
/** JSON-RPC codes by a refusal's HTTP status. */
const CODES: Record<number, number> = { 401: -32000, 404: -32002 };

const HELLO: InitializeResponse = {
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: {
    name: "dutyroom",
    title: "Dutyroom",
    version: JSON.parse(readFileSync(fromPackageRoot("package.json"), "utf8")).version,
  },
  agentCapabilities: { loadSession: true, promptCapabilities: { image: true, embeddedContext: true } },
  authMethods: [],
};

/** Dutyroom as one connection's agent. The editor's folder and MCP servers are not used: tools come from our config. */
export function agentFor(apiIntake: ApiIntake, peer: Peer, limits: RateLimits) {
  const { runtime, gateway } = apiIntake;
  const turns = new Set<{ sessionId: string; cancel(): void }>();

  /** Every request is authenticated and counted, as one over HTTP would be. */
  async function serve<Result>(work: (actor: Actor) => Promise<Result>): Promise<Result> {
    try {
      const { actor, requestsPerMinute } = await peer.identify();
      const waitSeconds = requestsPerMinute ? limits.take(actor.id, requestsPerMinute) : 0;
      if (waitSeconds === 0) return await work(actor);
      throw new Refusal(429, "rate_limited", `This key has made too many requests. Wait ${waitSeconds} s.`);
    } catch (err) {
      if (err instanceof RequestError) throw err;
      if (err instanceof Refusal) {
        throw new RequestError(CODES[err.status] ?? INVALID_PARAMS, runtime.redact(err.message), { code: err.code });
      }
      if (!peer.gone.aborted) runtime.log.error({ err }, "An editor's request failed");
      const problem = mayPass(err) ? "The database is unavailable." : "Something went wrong here.";
      throw new RequestError(INTERNAL_ERROR, `${problem} Try again; the server's log has the cause.`);
    }
  }

  /** Another key's session is refused as one that does not exist. */
  async function ownSession(actor: Actor, name: string) {
    const session =
      sessionName.safeParse(name).success && (await sessionByKey(runtime.db, apiSession(actor, name).key));
    if (!session) throw new Refusal(404, "no_such_session", "This key has no session with that id. Start a new one.");
    return session;
  }

  async function prompt({ sessionId, prompt }: PromptRequest, editor: AgentContext) {
    // Before any wait, since the cancel may be the very next message.
    const cancelled = new AbortController();
    const turn = { sessionId, cancel: () => cancelled.abort() };
    turns.add(turn);
    return serve(async (actor) => {
      await ownSession(actor, sessionId);
      const said = readPrompt(prompt, apiIntake.bodyLimit);
      const viewer = viewerOf(editor, sessionId, turn.cancel);
      const last = await new Turn(conversationOf(apiIntake, peer, actor, sessionId), viewer, cancelled.signal).take(
        said,
      );
      return { stopReason: cancelled.signal.aborted ? "cancelled" : stopReasonOf(last) } as const;
    }).finally(() => turns.delete(turn));
  }

  return agent()
    .onRequest("initialize", () => HELLO)
    .onRequest("authenticate", () => serve(async () => ({})))
    .onRequest("session/new", ({ client }) =>
      serve(async (actor) => {
        const sessionId = `editor-${randomUUID()}`;
        await transact(runtime, (tx) => openSession(tx, apiSession(actor, sessionId)));
        // After the response, which is where the editor learns the id.
        setImmediate(() => tell(client, sessionId, commandsFor(actor.role, gateway.commands())));
        return { sessionId };
      }),
    )
    .onRequest("session/load", ({ params: { sessionId }, client }) =>
      serve(async (actor) => {
        const { id } = await ownSession(actor, sessionId);
        for await (const update of replayOf(runtime.db, id)) await tell(client, sessionId, update);
        await tell(client, sessionId, commandsFor(actor.role, gateway.commands()));
        return {};
      }),
    )
    .onRequest("session/prompt", ({ params, client }) => prompt(params, client))
    .onNotification("session/cancel", ({ params }) => {
      for (const turn of turns) if (turn.sessionId === params.sessionId) turn.cancel();
    });
}

function stopReasonOf({ ending, isCutOff, text }: Ending): StopReason {
  if (ending === "failed") throw new RequestError(INTERNAL_ERROR, text.split("\n")[0] ?? "", { code: "run_failed" });
  if (ending === "cancelled") return "cancelled";
  if (ending === "limit") return "max_turn_requests";
  return isCutOff ? "max_tokens" : "end_turn";
}
