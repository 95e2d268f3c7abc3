import { and, desc, eq, isNotNull } from "drizzle-orm";
import type { Address } from "../../core/chat/address.ts";
import type { Db } from "../../core/db/store.ts";
import { outbox } from "../../core/outbox/tables.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";

const MOST_COMPARED = 100;

/** What survives any platform's rendering. */
const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** For a platform that gives a quote's words but no id. Of the reports with that title, the likest and then the newest. */
export async function sessionOfQuotedReport(db: Db, from: Address, words: string): Promise<Session | undefined> {
  const isHere = and(eq(outbox.channel, from.channel), eq(outbox.chat, from.chat));
  const reports = await db
    .select({ message: outbox.message, session: sessions })
    .from(outbox)
    .innerJoin(sessions, eq(sessions.id, outbox.sessionId))
    .where(and(isHere, isNotNull(outbox.tag), eq(outbox.kind, "report")))
    .orderBy(desc(outbox.position))
    .limit(MOST_COMPARED);
  const quote = lettersOf(words);
  const isQuoted = (line = "") => lettersOf(line) !== "" && quote.includes(lettersOf(line));
  const [likest] = reports
    .filter(({ message }) => isQuoted(message.card?.title))
    .map(({ message, session }) => ({ session, lines: message.text.split("\n").filter(isQuoted).length }))
    .sort((a, b) => b.lines - a.lines);
  return likest?.session;
}
