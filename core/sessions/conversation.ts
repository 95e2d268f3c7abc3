/** A session's history, in one form for every model vendor. */
export type Turn = UserTurn | AssistantTurn | ToolTurn;

export interface UserTurn {
  role: "user";
  text: string;
  images?: { mediaType: string; base64: string }[];
}

export interface ToolCall {
  id: string;
  name: string;
  /** Always an object, so that history replays as valid JSON; empty when `malformed` is set. */
  args: Record<string, unknown>;
  /** What the model sent, when it was not a JSON object. Such a call is answered with an error and never run. */
  malformed?: string;
}

export interface AssistantTurn {
  role: "assistant";
  text: string;
  toolCalls: ToolCall[];
  /** Reasoning, signatures and other opaque parts. They go back unchanged, and only to the model that made them. */
  vendor?: { model: string; data: unknown };
}

export interface ToolTurn {
  role: "tool";
  callId: string;
  name: string;
  text: string;
  failed: boolean;
}
