import type { Worded } from "../language.ts";
import type { Saying } from "../outbox/post.ts";
import type { Actor, Role } from "../roles.ts";
import type { Tx } from "../runtime.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Origin } from "./address.ts";

export interface CommandCall {
  /** The transaction that stores the message, so a command takes effect exactly once. Never await the network in it. */
  tx: Tx;
  /** What followed the name, trimmed. */
  args: string;
  actor: Actor;
  origin: Origin;
  /** The sender's id on the origin's platform. */
  user: string;
  session: Session;
  /** The incident of the quote, thread, pair or focus. `session` may instead come from the text, or be a default. */
  pointedAt?: number;
  /** The agent that a question from here would go to. */
  agent: string;
}

/** A `/command`. It runs as the message arrives, and never waits behind a run. */
export interface Command {
  name: string;
  /** The arguments as `/help` shows them. */
  usage?: string;
  summary: Worded<string>;
  role: Role;
  /** It or its reply may hold what is one chat's alone, so neither enters an incident's mirror, which every key reads. */
  keptToChat?: true;
  /** It acts on the session, so a `#12` that opens its arguments counts as one before it, and is not among `args`. */
  onSession?: true;
  /** Returns the reply, or nothing when the reply comes another way. */
  run(call: CommandCall): Promise<Saying | undefined>;
}

/** `/ack`, `!ack` or a plugin's `/db:look`, full-width too, perhaps after `#12`. The name may be no command's. */
export const looksLikeCommand = (text: string): boolean =>
  /^([#＃][\d０-９]{1,9}\s+)?[/!／！]([a-z]+(\s|$)|[\w-]+:\S)/i.test(text);
