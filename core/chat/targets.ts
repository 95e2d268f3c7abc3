import type { Db } from "../db/store.ts";
import type { Address } from "./address.ts";

export const NAMED_TARGETS = ["room", "person", "oncall"] as const;

export type Target =
  { kind: "chat"; address: Address } | { kind: (typeof NAMED_TARGETS)[number]; name: string } | { kind: "origin" };

export const TARGET_FORMS = "CHANNEL:CHAT, CHANNEL:CHAT#THREAD, room:NAME, person:NAME, team:NAME or oncall:ROTA";

/** Turns the name in `room:NAME`, `person:NAME` or `oncall:ROTA` into chats. */
export interface TargetResolver {
  names: string[];
  resolve(db: Db, name: string, now: Date): Promise<Address[]>;
}

/** Splits at the first colon, since chat ids may hold colons of their own. */
export function splitAtColon(text: string): [string, string] | undefined {
  const [, head, tail] = /^([^:]+):(.+)$/s.exec(text) ?? [];
  return head && tail ? [head, tail] : undefined;
}

export function parseTarget(text: string): Target | undefined {
  if (text === "origin") return { kind: "origin" };
  const [head, tail] = splitAtColon(text) ?? [];
  if (!head || !tail) return undefined;
  const kind = NAMED_TARGETS.find((named) => named === head);
  if (kind) return { kind, name: tail };
  // A leading # is part of the name, as in slack:#ops.
  const [, chat = tail, thread] = /^(.+?)#(.+)$/s.exec(tail) ?? [];
  return { kind: "chat", address: { channel: head, chat, ...(thread && { thread }) } };
}
