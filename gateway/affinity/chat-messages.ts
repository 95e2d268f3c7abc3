import { and, asc, eq, or } from "drizzle-orm";
import type { Address } from "../../core/chat/address.ts";
import { prepared, type Slots } from "../../core/db/prepared.ts";
import type { Db } from "../../core/db/store.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { chatMessages } from "./tables.ts";

const inChat = ({ channel, chat }: Address) => and(eq(chatMessages.channel, channel), eq(chatMessages.chat, chat));

type ChatMessage = typeof chatMessages.$inferInsert;

const insertMessage = prepared((db, { channel, chat, ref, thread, sessionId, slot, at }: Slots<keyof ChatMessage>) =>
  db.insert(chatMessages).values({ channel, chat, ref, thread, sessionId, slot, at }).onConflictDoNothing(),
);

export async function rememberMessage(db: Db, { thread, sessionId, slot, ...message }: ChatMessage): Promise<void> {
  await insertMessage(db, { ...message, thread, sessionId, slot });
}

export async function sessionOfMessage(db: Db, chat: Address, ref: string): Promise<Session | undefined> {
  const [found] = await db
    .select({ session: sessions })
    .from(chatMessages)
    .innerJoin(sessions, eq(sessions.id, chatMessages.sessionId))
    .where(and(inChat(chat), eq(chatMessages.ref, ref)));
  return found?.session;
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

/** The bot started the thread, or has spoken or been spoken to in it. */
export async function takesPartIn(db: Db, chat: Address, thread: string): Promise<boolean> {
  const found = await db
    .select({ ref: chatMessages.ref })
    .from(chatMessages)
    .where(and(inChat(chat), or(eq(chatMessages.ref, thread), eq(chatMessages.thread, thread))))
    .limit(1);
  return found.length > 0;
}
