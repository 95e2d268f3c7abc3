import { randomUUID } from "node:crypto";
import type { Severity } from "../chat/message.ts";
import type { Contact } from "../chat/ways.ts";
import type { Tx } from "../runtime/runtime.ts";
import { later } from "../util/clock.ts";
import type { Worded } from "../util/language.ts";
import { currentTraceId, newTraceId } from "../util/log.ts";
import { outbox, type Purpose } from "./tables.ts";

export const SEND_SUMMONSES = "summons:send";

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
  /** Default: a page. */
  purpose?: Purpose;
  /** The digits that prove a contact. They are put before the title as it is sent, and shown nowhere else. */
  code?: string;
  /** More for this contact are about to follow, so it waits for the last of them, though for no longer than this. */
  waitsMs?: number;
}

/** Queues a push, a mail, an SMS or a call. It is made at most once, and whoever posts it tries another way if it misses. */
export async function summon(tx: Tx, posting: SummonsPosting): Promise<void> {
  const { to, person, severity, say, command, sessionId, tag, purpose = "page", code, waitsMs = 0 } = posting;
  const { title, text } = tx.redact(say(tx.directory.wordsFor(to.channel)));
  await tx.insert(outbox).values({
    ...{ id: randomUUID(), sessionId, channel: to.channel, chat: `person:${person}`, way: to.way, tag },
    summoned: { person, address: to.address, purpose, command, code, waitsMs },
    wanted: purpose !== "code",
    kind: purpose === "code" ? "notice" : "alert",
    message: { text, card: { title, severity } },
    // What is done for a chat's unsent pages, such as digests, is not done for it.
    page: false,
    state: "pending",
    traceId: currentTraceId() ?? newTraceId(),
    dueAt: later(tx.now, waitsMs),
    createdAt: tx.now,
  });
  tx.publish({ type: "nudge", job: SEND_SUMMONSES });
}
