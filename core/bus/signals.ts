import type { Origin } from "../chat/address.ts";
import type { ToolArgs, ToolOutcome } from "../tools/tool.ts";

/** What a run shows while it works. `restart` withdraws the text shown so far. */
export type Progress =
  | { kind: "text"; delta: string }
  | { kind: "restart" }
  | { kind: "tool"; name: string; callId?: string; args?: ToolArgs }
  | { kind: "tool_end"; name: string; callId: string; status: ToolOutcome["status"]; summary: string };

export type Signal =
  /** A chat has something new in the outbox. */
  | { type: "outbox"; channel: string; chat: string; sessionId?: string }
  /** Someone asked a session to stop. */
  | { type: "stop"; sessionId: string }
  /** A tool's job has its outcome. */
  | { type: "tool_ended"; id: string }
  /** A background job, by name, has new work and need not wait for its next turn. */
  | { type: "nudge"; job: string }
  | { type: "progress"; runId: string; sessionId: string; origin: Origin; progress: Progress };
