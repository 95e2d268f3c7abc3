import type { Worded } from "../language.ts";
import type { Saying } from "../outbox/post.ts";
import type { Actor, Role } from "../roles.ts";
import type { Tx } from "../runtime.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Origin } from "./address.ts";
import { halfWidth } from "./keyboard.ts";

export interface CommandCall {
  /** The transaction that stores the message, so a command takes effect exactly once. Never await the network in it. */
  tx: Tx;
  /** What followed the name, trimmed. */
  args: string;
  actor: Actor;
  origin: Origin;
  /** The sender's id on the origin's platform. */
  user: string;
  /** From a direct chat, an incident leads to an aside about it. */
  session: Session;
  /** For an aside, the incident's own session. Nothing that the sender wrote may be put in it. */
  shared?: Session;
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
  /** Its arguments hold somebody's own words, and come as typed. Any other's come as `plainWords`. */
  freeText?: true;
  /** It acts on the session, so a `#12` that opens its arguments counts as one before it, and is not among `args`. */
  onSession?: true;
  /** Returns the reply, or nothing when the reply comes another way. */
  run(call: CommandCall): Promise<Saying | undefined>;
}

/** What has the form of a command. The name may be no command's. */
export interface WrittenCommand {
  /** The number before it, as in `#12 /ack`. */
  incident?: number;
  name: string;
  /** As typed. */
  args: string;
  /** It could as well be a path or a sentence, as `/data1` could, unless the name is known. */
  isDoubtful: boolean;
}

/** A Chinese keyboard types 、 for the / key. */
const OPENING = /^(?:#(\d{1,9})[\s,:、。]*)?([/!、])([a-z]+)/i;
/** A question mark only ends a command, as `/resolve? what does that do` is none. */
const GAP =
  /^(?:[.,:;!?~。．，、：；！？～…]*$|\s+|[.:;!~]+\s+|[,。，、：；！]+\s*|(?=[#＃]?[\d０-９]+(?:[\s,。，！!]|\.?$)))/;

/** `/ack 12` or `!ack`, perhaps after `#12`, and all the ways in which a Chinese keyboard types those. */
export function splitCommand(text: string): WrittenCommand | undefined {
  const [opening, number, mark, name] = OPENING.exec(halfWidth(text.slice(0, 100))) ?? [];
  const gap = opening && GAP.exec(text.slice(opening.length))?.[0];
  if (!opening || !name || gap === undefined) return undefined;
  const args = text.slice(opening.length + gap.length);
  const isDoubtful = mark === "、" || (args !== "" && !/^\s/.test(gap));
  return { incident: number === undefined ? undefined : Number(number), name: name.toLowerCase(), args, isDoubtful };
}

/** A plugin's `/db:look` too. */
export const looksLikeCommand = (text: string): boolean =>
  splitCommand(text) !== undefined || /^(#\d{1,9}\s+)?[/!][\w-]+:\S/.test(halfWidth(text.slice(0, 100)));
