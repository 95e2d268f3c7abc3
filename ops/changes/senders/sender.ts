import type { Callback } from "../../../core/chat/channel.ts";
import { secret, text } from "../../../core/config/fields.ts";
import type { Unread } from "../../alerts/senders/body.ts";
import type { Proof } from "../../alerts/senders/proof.ts";
import type { changes } from "../tables.ts";

export const changeSourceKeys = {
  secret: secret(text).describe("Sent as a Bearer token, a Basic password or ?token=, or used as the sender signs"),
};

/** One step of a change, in one form for every sender. */
export interface Change extends Omit<typeof changes.$inferInsert, "id" | "source" | "identity" | "at" | "summary"> {
  /** The sender's own id for it. */
  id?: string;
  /** RFC 3339. Default: when it arrived. */
  at?: string;
  summary?: string;
}

/** A kind of system that reports changes. */
export interface ChangeSender<Settings = { secret: string }> {
  authenticate?(request: Callback, settings: Settings): Proof;
  /** Throws for a body that it cannot read. An event that is no change yields none. */
  parse(request: Callback, settings: Settings): ParsedChanges | Promise<ParsedChanges>;
}

export interface ParsedChanges {
  changes?: Change[];
  unread?: Unread[];
}

const STATUS_WORDS: [Change["status"], RegExp][] = [
  ["started", /^(started|running|in_progress)$/i],
  ["succeeded", /^(succeeded|success|successful|ok|done)$/i],
  ["failed", /^(failed|failure|error)$/i],
  ["cancelled", /^(cancell?ed|terminating)$/i],
];

/** Undefined for a step at which nothing has changed, such as waiting for approval. */
export const statusOf = (word: string): Change["status"] | undefined =>
  STATUS_WORDS.find(([, pattern]) => pattern.test(word))?.[0];
