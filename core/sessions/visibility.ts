import { and, eq, inArray, isNotNull, or, type SQL } from "drizzle-orm";
import { API_CHANNEL } from "../chat/address.ts";
import type { Actor } from "../chat/roles.ts";
import type { Db } from "../db/store.ts";
import { Refusal } from "../util/errors.ts";
import { apiChatOf, belongsTo } from "./of-chats.ts";
import { type Session, sessionById } from "./sessions.ts";
import { sessions } from "./tables.ts";

// Chats' conversations are for admins. Other keys see incidents, and what they said themselves.

/** `home` is a session's parent if it has one, and otherwise the session itself. */
export const maySee = (actor: Actor, home: Pick<Session, "incident" | "channel" | "chat">): boolean =>
  actor.role === "admin" || home.incident !== null || belongsTo(home, apiChatOf(actor));

/** `maySee`, for a query. */
export const visibleTo = (actor: Actor): SQL | undefined =>
  actor.role === "admin"
    ? undefined
    : or(
        isNotNull(sessions.incident),
        and(eq(sessions.channel, API_CHANNEL), eq(sessions.chat, apiChatOf(actor).chat)),
      );

/** One that the actor may not see is answered like one that does not exist. */
export async function sessionSeenBy(db: Db, actor: Actor, id: string): Promise<Session> {
  const [session] = await db.select().from(sessions).where(eq(sessions.id, id));
  if (session && maySee(actor, session.parentId ? await sessionById(db, session.parentId) : session)) return session;
  throw new Refusal(404, "no_such_session", "This key sees no session with this id. GET /api/sessions lists them.");
}

/** The ids of a session and of those that work for it. */
export async function familyOf(db: Db, id: string): Promise<string[]> {
  const children = await db.select({ id: sessions.id }).from(sessions).where(eq(sessions.parentId, id));
  return [id, ...children.map((child) => child.id)];
}

/** The `home` of each of these sessions, by the session's id. */
export async function homesOf(db: Db, ids: string[]): Promise<Map<string, Session>> {
  const read = async (wanted: string[]) =>
    wanted.length > 0 ? db.select().from(sessions).where(inArray(sessions.id, wanted)) : [];
  const own = await read([...new Set(ids)]);
  const parents = await read(own.flatMap(({ parentId }) => parentId ?? []));
  return new Map(own.map((session) => [session.id, parents.find(({ id }) => id === session.parentId) ?? session]));
}
