import type { SessionUpdate, ToolCall, ToolCallStatus } from "@agentclientprotocol/sdk";
import { API_CHANNEL } from "../../../core/chat/address.ts";
import { codeBlock } from "../../../core/chat/markdown.ts";
import { hasRole, type Role } from "../../../core/chat/roles.ts";
import type { Command } from "../../../core/commands/command.ts";
import type { Db } from "../../../core/db/store.ts";
import type { MirrorEvent } from "../../../core/mirror/events.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { asMarkdown } from "../../../gateway/api/reply.ts";
import { readMirror } from "../../../gateway/mirror/read.ts";
import { type Call, endOf, titleOf } from "../../turn/calls.ts";

const STATUSES: Record<Call["status"], ToolCallStatus> = {
  running: "in_progress",
  waiting: "pending",
  ok: "completed",
  empty: "completed",
  failed: "failed",
  unknown: "failed",
  refused: "failed",
};

export const chunk = (from: "user" | "agent", text: string): SessionUpdate => ({
  sessionUpdate: `${from}_message_chunk`,
  content: { type: "text", text },
});

/** Editors render content as Markdown, which a tool's output is not. */
export const asContent = (text: string): ToolCall["content"] => [
  { type: "content", content: { type: "text", text: codeBlock(text) } },
];

export const asToolCall = (call: Call): ToolCall => ({
  toolCallId: call.id,
  title: titleOf(call),
  status: STATUSES[call.status],
  rawInput: call.args,
  content: call.result ? asContent(call.result) : [],
});

/** An editor may refuse to send a `/command` that it was not told of. */
export const commandsFor = (role: Role, commands: readonly Command[]): SessionUpdate => ({
  sessionUpdate: "available_commands_update",
  availableCommands: commands
    .filter((command) => hasRole(role, command.role))
    .map(({ name, summary, usage }) => ({
      name,
      description: summary(inLanguage("en")),
      ...(usage && { input: { hint: usage } }),
    })),
});

/** The session as its editor saw it. Nothing is run again. */
export async function* replayOf(db: Db, sessionId: string): AsyncGenerator<SessionUpdate> {
  let count = 0;
  const updatesOf = (some: MirrorEvent[]) => some.flatMap((event) => replayed(event, `earlier-${++count}`) ?? []);
  for await (const lines of readMirror(db, { after: 0, sessionIds: [sessionId] })) yield* updatesOf(lines);
}

function replayed(event: MirrorEvent, id: string): SessionUpdate | undefined {
  switch (event.type) {
    case "message.in":
      return chunk("user", event.text);
    case "message.out": {
      const isShown = event.to.channel === API_CHANNEL && (event.kind !== "notice" || event.replyTo);
      return isShown ? chunk("agent", `${asMarkdown(event)}\n\n`) : undefined;
    }
    case "tool.finished": {
      // A proposal is told by its card, and has an event of its own if it went on to run.
      const { tool, args, outcome } = event;
      if (outcome.status === "waiting") return undefined;
      return { sessionUpdate: "tool_call", ...asToolCall({ id, tool, args, ...endOf(outcome) }) };
    }
    default:
      return undefined;
  }
}
