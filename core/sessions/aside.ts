import { eq, like, type SQL } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import type { Session } from "./sessions.ts";
import { sessions } from "./tables.ts";

// An aside is what one direct chat says about one incident. It is that chat's session, not the incident's, so nothing
// that reads an incident (its chats, history, mirror, record and search) can come across it.

/** No id in a chat's key has a bare `/` or `#`. The keys of an aside's team go on after the number. */
const ASIDE_KEY = /^chat:[^:]+:@[^/#]*\/#(\d+)(?:\/|$)/;

export const asideKey = (chatKey: string, incident: number): string => `${chatKey}/#${incident}`;

export const isAsideAbout = (incident: number): SQL => like(sessions.key, asideKey("chat:%", incident));

/** The incident that the session is an aside about. */
export const asideAbout = ({ key }: Pick<Session, "key">): number | undefined =>
  Number(ASIDE_KEY.exec(key)?.[1]) || undefined;

/** The incident that is talked of in the session, with all its chats or aside. */
export const incidentOf = (session: Pick<Session, "key" | "incident">): number | undefined =>
  session.incident ?? asideAbout(session);

/** The incident's own session, for an aside. */
export async function sharedSessionOf(db: Db, session: Pick<Session, "key">): Promise<Session | undefined> {
  const incident = asideAbout(session);
  return incident ? (await db.select().from(sessions).where(eq(sessions.incident, incident)))[0] : undefined;
}
