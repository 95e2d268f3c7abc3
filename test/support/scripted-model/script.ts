import type { IncomingHttpHeaders } from "node:http";
import type { Turn } from "../../../core/sessions/conversation.ts";

/** A protocol: `openai` is Chat Completions. */
export type Vendor = "openai" | "responses" | "anthropic" | "ollama";

/** A request in the same form whichever protocol carried it. */
export interface ScriptedRequest {
  vendor: Vendor;
  model: string;
  system: string;
  turns: Turn[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The request lists tools but forbids calling them. */
  toolsForbidden: boolean;
  lastUserText: string;
  /** The texts of the tool results since the last user turn. */
  toolResults: string[];
  /** Every image in the conversation. */
  images: { mediaType: string; base64: string }[];
  headers: IncomingHttpHeaders;
  raw: Record<string, unknown>;
  /** Aborts when the client leaves. */
  signal: AbortSignal;
}

export interface ScriptedReply {
  /** A list sets where the chunks break. */
  text?: string | string[];
  /** Arguments given as a string are sent as they are, so they can be broken. */
  toolCalls?: { name: string; args?: Record<string, unknown> | string; id?: string }[];
  /** Sent as `reasoning_content`, which is demanded back with this reply's calls, or as a signed thinking block. */
  reasoning?: string;
  /** By default a rough count of the real text; null reports none. */
  usage?: { inputTokens?: number; outputTokens?: number; cachedTokens?: number } | null;
  /** The reply ends at the output limit. */
  cutOff?: boolean;
  /** Fail with this HTTP status instead of replying. */
  status?: number;
  headers?: Record<string, string>;
  /** With `status`, the error's message, or its whole body. Alone, an error event after the text and calls. */
  error?: string | object;
  /** After the text and calls, with no finish reason: end the response, break the connection, or go silent. */
  cut?: boolean | "reset" | "stall";
  /** The stream stays open after the text and calls until this settles. */
  holdAfterToolCalls?: Promise<unknown>;
  /** The vendor's own events, sent in place of all the above. A promise among them is waited for. */
  chunks?: (object | Promise<unknown>)[];
}

export type Script = (request: ScriptedRequest) => string | ScriptedReply | Promise<string | ScriptedReply>;

/** A script's reply with its defaults filled in. */
export interface Answer {
  model: string;
  text: string[];
  calls: { id: string; name: string; json: string }[];
  reasoning: string | undefined;
  usage: { inputTokens: number; outputTokens: number; cachedTokens: number } | undefined;
  cutOff: boolean;
}

/** The reasoning that went out with each call, by the call's id. */
export type IssuedReasoning = Map<string, { model: string; reasoning: string }>;

export interface Dialect {
  vendor: Vendor;
  keyOf(headers: IncomingHttpHeaders): unknown;
  /** Throws for a request that the vendor would refuse. */
  read(
    body: unknown,
    issued: IssuedReasoning,
  ): Pick<ScriptedRequest, "model" | "system" | "turns" | "tools" | "toolsForbidden">;
  overflowMessage(tokens: number, window: number): string;
  errorBody(status: number, message: string, model?: string): object;
  content(answer: Answer): object[];
  ending(answer: Answer, body: Record<string, unknown>): object[];
  frame(event: object): string;
  lastFrame: string;
}

export const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

export function demand(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new Error(complaint);
}
