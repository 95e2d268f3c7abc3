import { and, eq, isNull, ne, or, sql } from "drizzle-orm";
import type { Address } from "../chat/address.ts";
import type { Severity } from "../chat/message.ts";
import type { Tx } from "../runtime/runtime.ts";
import type { Worded } from "../util/language.ts";
import { outbox } from "./tables.ts";

// Spelled out, so that the partial indexes are used.
export const isLive = sql`${outbox.live}`;
export const isUnsentPage = sql`(${outbox.page} and ${outbox.state} = 'pending')`;

export const isIn = ({ channel, chat }: Address) => and(eq(outbox.channel, channel), eq(outbox.chat, chat));

const isUnsentNewsOf = (sessionId: string) =>
  and(isUnsentPage, eq(outbox.sessionId, sessionId), ne(outbox.kind, "approval"));

/** From now on a session's unsent pages are messages like any other, in every chat or in one. */
export async function relaxPages(tx: Tx, sessionId: string, only?: Address): Promise<void> {
  await tx
    .update(outbox)
    .set({ live: false, critical: false })
    .where(and(isLive, eq(outbox.sessionId, sessionId), only && isIn(only)));
}

/** Their incident has just ended, so where they are late, `line` says as much. A person's word of it becomes a page. */
export async function endPages(tx: Tx, sessionId: string, line: Worded<string>): Promise<void> {
  const lines = Object.fromEntries(
    [...tx.directory.channels.keys()].map((id) => [id, line(tx.directory.wordsFor(id))]),
  );
  const endings = sql`jsonb_build_object(${sessionId}::text, ${JSON.stringify(tx.redact(lines))}::text::jsonb -> ${outbox.channel})`;
  const isWordOfIt = and(
    sql`${outbox.state} = 'pending'`,
    and(eq(outbox.sessionId, sessionId), eq(outbox.kind, "notice"), eq(outbox.createdAt, tx.now)),
    eq(outbox.onlyAsEdit, false),
  );
  await tx
    .update(outbox)
    .set({ endings, page: true })
    .where(and(or(isUnsentNewsOf(sessionId), isWordOfIt), isNull(outbox.tag)));
}

/** Their incident pages again. All that is unsent of it keeps its order, and no digest calls it ended. */
export async function resumePages(tx: Tx, sessionId: string, severity: Severity): Promise<void> {
  await tx
    .update(outbox)
    .set({ live: true, critical: severity === "critical", endings: null })
    .where(isUnsentNewsOf(sessionId));
  await tx
    .update(outbox)
    .set({ endings: sql`${outbox.endings} - ${sessionId}::text` })
    .where(and(isUnsentPage, isNull(outbox.sessionId), sql`${outbox.endings} is not null`));
}
