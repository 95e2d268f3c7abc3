import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  type AgentContext,
  agent,
  type InitializeResponse,
  type PermissionOption,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
  type RequestPermissionRequest,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Actor } from "../../../core/chat/roles.ts";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { mayPass } from "../../../core/db/unavailable.ts";
import type { RateLimits } from "../../../core/net/rate-limits.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { apiSession } from "../../../core/sessions/of-chats.ts";
import { openSession, sessionWithKey } from "../../../core/sessions/sessions.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { type ApiIntake, sessionName } from "../../../gateway/api/said.ts";
import { describeRequest } from "../../turn/calls.ts";
import { type Ending, Turn, type Viewer } from "../../turn/turn.ts";
import { conversationOf, type Peer } from "./conversation.ts";
import { readPrompt } from "./prompt.ts";
import { asContent, asToolCall, chunk, commandsFor, replayOf } from "./updates.ts";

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
      sessionName.safeParse(name).success && (await sessionWithKey(runtime.db, apiSession(actor, name).key));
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

/** There is no "always": each change is approved by itself. */
const OPTIONS: PermissionOption[] = [
  { optionId: "approve", name: "Approve", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
];

/** The SDK sends in order. A send fails only when the editor has gone, which ends its turns by itself. */
const tell = (editor: AgentContext, sessionId: string, update: SessionUpdate): Promise<void> =>
  editor.notify("session/update", { sessionId, update }).catch(() => {});

function viewerOf(editor: AgentContext, sessionId: string, cancel: () => void): Viewer {
  const announced = new Set<string>();
  return {
    text: (delta) => void tell(editor, sessionId, chunk("agent", delta)),
    call(call) {
      const toolCall = asToolCall(call);
      if (announced.has(call.id)) void tell(editor, sessionId, { sessionUpdate: "tool_call_update", ...toolCall });
      else void tell(editor, sessionId, { sessionUpdate: "tool_call", ...toolCall });
      announced.add(call.id);
    },
    async decide(approval, call, moot) {
      const toolCall = { ...asToolCall(call), kind: "execute" as const, content: asContent(describeRequest(approval)) };
      const request: RequestPermissionRequest = { sessionId, toolCall, options: OPTIONS };
      const answer = await editor
        .request("session/request_permission", request, { cancellationSignal: moot })
        // An editor that cannot ask leaves the request to be decided elsewhere.
        .catch(() => undefined);
      if (!answer || moot.aborted) return undefined;
      if (answer.outcome.outcome === "cancelled") return void cancel();
      return answer.outcome.optionId === "approve" ? "approve" : "deny";
    },
  };
}
