import { and, asc, desc, eq, isNotNull, isNull, or, sql } from "drizzle-orm";
import type { Address } from "../../core/chat/address.ts";
import { type Given, inserter, lookup } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { type Session, sessionRow } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { chatMessages } from "./tables.ts";

const inChat = ({ channel, chat }: Address | Given<"channel" | "chat">) =>
  and(eq(chatMessages.channel, channel), eq(chatMessages.chat, chat));

const insertMessages = inserter(
  chatMessages,
  ["channel", "chat", "ref", "thread", "sessionId", "slot", "kind", "at"],
  sql`on conflict do nothing`,
);

export const rememberMessage = (db: Db, message: typeof chatMessages.$inferInsert) => insertMessages(db, [message]);

const sessionsOfMessage = lookup(
  { channel: "text", chat: "text", ref: "text" },
  (
    given,
  ) => sql`select ${sessions}.* from ${chatMessages} join ${sessions} on ${sessions.id} = ${chatMessages.sessionId}
    where ${inChat(given)} and ${chatMessages.ref} = ${given.ref}`,
  sessionRow,
);

export async function sessionOfMessage(db: Db, chat: Address, ref: string): Promise<Session | undefined> {
  return (await sessionsOfMessage(db, { ...chat, ref }))[0];
}

/** The first message that went to the slot: the one that edits rewrite and threads hang under. */
export async function messageInSlot(db: Db, chat: Address, slot: string) {
  const [found] = await db
    .select()
    .from(chatMessages)
    .where(and(inChat(chat), eq(chatMessages.slot, slot)))
    .orderBy(asc(chatMessages.at))
    .limit(1);
  return found;
}

/** The platform's id of a session's latest page in a chat, or failing that of our latest message of it there. */
export async function latestPageIn(db: Db, chat: Address, sessionId: string | null): Promise<string | undefined> {
  const isOfIt = sessionId ? eq(chatMessages.sessionId, sessionId) : isNull(chatMessages.sessionId);
  const [found] = await db
    .select({ ref: chatMessages.ref })
    .from(chatMessages)
    .where(and(inChat(chat), isOfIt, isNotNull(chatMessages.kind)))
    .orderBy(desc(eq(chatMessages.kind, "alert")), desc(chatMessages.at))
    .limit(1);
  return found?.ref;
}

/** The bot started the thread, or has spoken or been spoken to in it. */
export async function takesPartIn(db: Db, chat: Address, thread: string): Promise<boolean> {
  const found = await db
    .select({ ref: chatMessages.ref })
    .from(chatMessages)
    .where(and(inChat(chat), or(eq(chatMessages.ref, thread), eq(chatMessages.thread, thread))))
    .limit(1);
  return found.length > 0;
}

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
