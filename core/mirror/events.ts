import type { Address, Origin } from "../chat/address.ts";
import type { Message, MessageKind, RunEnding } from "../chat/message.ts";
import type { Actor, Role } from "../chat/roles.ts";
import type { Way } from "../chat/ways.ts";
import type { ToolArgs, ToolOutcome } from "../tools/tool.ts";

type RecordKind = "incident" | "silence" | "schedule" | "task" | "skill" | "memory" | "plugin" | "channel";

/** The mirror is a stored format: add types and fields, and never change or remove one. */
export type MirrorEvent =
  | { type: "message.in"; id: string; from: Origin; actor: Actor; text: string; attachments?: string[] }
  | { type: "message.refused"; id: string; from: Origin; actor: Actor }
  | ({ type: "message.out"; id: string; to: Address; kind: MessageKind; replyTo?: string } & Message)
  | {
      type: "delivery.ended";
      id: string;
      to: Address;
      state: "sent" | "unknown" | "failed";
      error?: string;
      messageKind?: MessageKind;
      /** Shared by the copies of a posting whose arrival somebody waits for. */
      tag?: string;
      /** Set for a push, a mail, an SMS or a call. `to.chat` is then `person:NAME`. */
      way?: Way;
      /** Since it was queued. */
      durationMs?: number;
    }
  | { type: "access.granted"; by: Actor; account: string; role: Role }
  | { type: "alert.in"; source: string; incident: number; firing: number; resolved: number }
  | { type: "run.started"; runId: string; agent: string; resumed: boolean; waitedMs?: number }
  | {
      type: "model.replied";
      runId: string;
      profile: string;
      model: string;
      inputTokens: number;
      outputTokens: number;
      durationMs: number;
      /** Absent where the model's price is not known. */
      costUsd?: number;
      /** Present where the price, or the count of tokens, is a guess. */
      costEstimated?: boolean;
    }
  | { type: "model.failed"; runId: string; profile: string; error: string; durationMs?: number }
  | { type: "tool.finished"; runId: string; tool: string; args: ToolArgs; outcome: ToolOutcome; durationMs: number }
  | { type: "context.compacted"; runId: string; stage: string; tokensBefore: number; tokensAfter: number }
  | { type: "run.steered"; runId: string; by: Actor; text: string }
  | { type: "approval.changed"; id: string; tool: string; args: ToolArgs; state: string; by?: Actor }
  /** Something that people watch has changed, so that a live view can fetch it again. */
  | { type: "record.changed"; kind: RecordKind; id: string; change: string; by?: Actor }
  | {
      type: "run.ended";
      runId: string;
      reason: RunEnding;
      agent?: string;
      input?: "message" | "task";
      /** Since its input was stored. */
      durationMs?: number;
    };

/** One line of the mirror. `seq` counts from 1 with no gaps. */
export type MirrorLine = { seq: number; at: string; sessionId?: string; traceId?: string } & MirrorEvent;
