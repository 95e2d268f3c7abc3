import { hasRole, type Role } from "../../core/chat/roles.ts";
import { UsageError } from "../../core/util/errors.ts";
import type { RunEvent } from "../../gateway/api/follow.ts";
import type { StreamLine } from "../../gateway/api/message-routes.ts";
import type { ApprovalView } from "../../gateway/api/record.ts";
import type { Reply } from "../../gateway/api/reply.ts";
import { type Client, linesOf, Refused } from "../client/client.ts";
import type { Conversation } from "../turn/turn.ts";
import type { Flags } from "./flags.ts";

type FollowedEvent = RunEvent | { kind: "reply"; reply: Reply } | { kind: "error"; message: string };

const wentAway = () =>
  new Error("The server went away before it answered. The answer will be in `dutyroom mirror replay`.");

/** Where a command's messages go, and who answers them. */
export interface Place {
  session: string;
  incident?: number;
  agent?: string;
}

export function placeOf({ session, incident, agent }: Flags, defaultSession: string): Place {
  if (session !== undefined && !/^[\w-]{1,100}$/.test(session)) {
    throw new UsageError("--session takes a name of up to 100 letters, digits, _ and -.");
  }
  if (incident === undefined) return { session: session ?? defaultSession, agent };
  if (session !== undefined) throw new UsageError("An incident has its own session, so give --incident or --session.");
  const number = /^#?([1-9]\d{0,8})$/.exec(incident)?.[1];
  if (!number) throw new UsageError("--incident takes an incident's number, as in --incident 12.");
  return { session: defaultSession, incident: Number(number), agent };
}

/** The server would say so too, but only once a message has been typed. */
export async function checkAgent(client: Client, { agent }: Place): Promise<void> {
  if (agent === undefined) return;
  const known = (await client.json<{ items: { name: string }[] }>("/api/agents")).items.map(({ name }) => name);
  if (!known.includes(agent))
    throw new UsageError(`There is no agent named ${agent}. Choose one of: ${known.join(", ")}.`);
}

export function conversationAt(client: Client, place: Place): Conversation {
  return {
    isShared: place.incident !== undefined,
    async say(said, hear, onStart) {
      const response = await client.request("/api/messages", { body: { ...said, ...place, stream: true } });
      onStart?.(String(response.headers["x-run-id"] ?? ""));
      for await (const line of linesOf<StreamLine>(response)) {
        if ("reply" in line) return line.reply;
        if ("error" in line) throw new Error(line.error.message);
        hear?.(line.progress);
      }
      throw wentAway();
    },
    mayDecide: async () => hasRole((await client.json<{ role: Role }>("/api/me")).role, "operator"),
    async stateOf(approvalId) {
      try {
        const { approvals } = await client.json<{ approvals: ApprovalView[] }>(`/api/runs/${approvalId}`);
        return approvals.find(({ id }) => id === approvalId)?.state;
      } catch (error) {
        if (error instanceof Refused && error.status === 404) return undefined;
        throw error;
      }
    },
    async follow(approvalId, hear, signal) {
      for await (const event of client.events<FollowedEvent>(`/api/runs/${approvalId}/events`, signal)) {
        if (event.kind === "reply") return event.reply;
        if (event.kind === "error") throw new Error(event.message);
        hear(event);
      }
      throw wentAway();
    },
    stop: (runId) => client.json(`/api/runs/${runId}/stop`, {}),
  };
}
