import type { ToolTurn, Turn } from "./conversation.ts";

export interface Sampling {
  temperature?: number;
  topP?: number;
  /** Lowers the profile's `output_limit`. */
  outputLimit?: number;
  stop?: string[];
}

/** A turn that a client has kept for itself. Its files are stored ones. */
type BroughtTurn = Turn & { attachments?: string[] };

/** What an API client may ask of a run, beyond an answer to its text. */
export interface ClientTerms {
  /** Joins the history ahead of the run, once, under this id. */
  earlier?: { id: string; turns: BroughtTurn[] };
  /** What the client's tools returned. The model is shown these in place of the message's text. */
  results?: ToolTurn[];
  instructions?: string;
  /** The agent has none of its own tools. */
  toolFree?: boolean;
  /** The client runs these itself, so a call to one ends the run. */
  tools?: { name: string; description: string; jsonSchema: Record<string, unknown> }[];
  /** The run must end by calling one of `tools`. */
  mustCall?: boolean;
  /** The one that the client has named, if it did. */
  namedTool?: string;
  oneCallAtMost?: boolean;
  /** The answer must be JSON that fits this. */
  answerSchema?: Record<string, unknown>;
  /** The client asks that the vendor hold the model to the schema, which only some schemas allow. */
  strictSchema?: boolean;
  sampling?: Sampling;
}
