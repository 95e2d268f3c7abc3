import { randomUUID } from "node:crypto";
import type { Severity } from "../chat/message.ts";
import type { Contact } from "../chat/ways.ts";
import type { Tx } from "../runtime/runtime.ts";
import type { Worded } from "../util/language.ts";
import { currentTraceId, newTraceId } from "../util/log.ts";
import { outbox } from "./tables.ts";

export interface SummonsPosting {
  to: Contact;
  /** Whose contact it is. Caps count by them, and an acknowledgement is theirs. */
  person: string;
  severity: Severity;
  /** Plain text. */
  say: Worded<{ title: string; text: string }>;
  /** What a key press, a reply or the link does, as if the person had typed it: "/ack 12". */
  command?: string;
  sessionId?: string;
  /** A UUID for `reachOf` and `withdraw`. */
  tag: string;
}

/** Queues a push, a mail, an SMS or a call. It is made at most once, and whoever posts it tries another way if it misses. */
export async function summon(tx: Tx, { to, severity, say, command, sessionId, tag }: SummonsPosting): Promise<void> {
  const { title, text } = tx.redact(say(tx.directory.wordsFor(to.channel)));
  await tx.insert(outbox).values({
    ...{ id: randomUUID(), sessionId, channel: to.channel, chat: to.address, way: to.way, tag },
    kind: "alert",
    message: { text, card: { title, severity, actions: command ? [{ label: "Acknowledge", command }] : [] } },
    page: true,
    state: "pending",
    traceId: currentTraceId() ?? newTraceId(),
    dueAt: tx.now,
    createdAt: tx.now,
  });
}
