import { z } from "zod";
import type { Profile } from "./config.ts";
import type { Params, Traits } from "./families.ts";
import type { ModelRequest, Usage } from "./model.ts";
import { tokenCount } from "./tokens.ts";
import type { ToolCallAssembler } from "./tool-calls.ts";
import type { Endpoint } from "./vendors.ts";
import type { VisibleText } from "./visible-text.ts";

/** A profile with its defaults worked out. */
export interface Target extends Endpoint, Traits {
  id: string;
  profile: Profile;
  /** Marks the opaque parts that this model made. */
  author: string;
  /** The profile's `extra_params`, unless a refusal or a reply that was all thinking has changed them. */
  params: Params;
  contextWindow: number;
  outputLimit: number;
}

/** A reply as it streams in. A protocol fills it, and what it holds survives a stream that breaks. */
export interface Draft {
  text: VisibleText;
  calls: ToolCallAssembler;
  reasoning: string;
  usage: Partial<Omit<Usage, "estimated">>;
  /** Unset until the vendor says why the reply ended. */
  ending?: "complete" | "cut_off" | "filtered";
  vendorData?: unknown;
  /** The model has thought, though perhaps in words that we cannot read. */
  hasThought?: boolean;
}

export interface Exchange {
  target: Target;
  request: ModelRequest;
  draft: Draft;
  signal: AbortSignal;
  fetch: typeof fetch;
}

// Compatible servers leave out, or set to null, nearly any field of a reply.
export const words = z.string().nullish();
export const count = tokenCount.catch(0);
