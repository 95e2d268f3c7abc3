import { and, eq, sql } from "drizzle-orm";
import { formatAddress } from "../../../core/chat/address.ts";
import type { Db } from "../../../core/db/store.ts";
import { events } from "../../../core/mirror/tables.ts";
import { isUnsentPage } from "../../../core/outbox/live-pages.ts";
import { outbox } from "../../../core/outbox/tables.ts";
import { sessionChats } from "../../../core/sessions/tables.ts";
import type { Incident } from "../tables.ts";
import type { Entry } from "./events.ts";
import { eventsOf } from "./events.ts";

/** What came of an incident's pages, by the platforms' answers. An escalation's have tags, and entries of their own. */
export async function pagesOf(db: Db, { sessionId, toldAt }: Incident) {
  const entries = new Map<string, Entry>();
  const [undeliveredTags, deliveredTags] = [new Set<string | null>(), new Set<string>()];
  if (!sessionId) return { entries: [], undeliveredTags };
  const note = (key: string, at: Date, kind: Entry["kind"], text: string) =>
    entries.has(key) || entries.set(key, { at, kind, by: null, text });

  for (const { at, event } of await eventsOf(db, [sessionId], sql`${events.event}->>'messageKind' = 'alert'`)) {
    if (event.type !== "delivery.ended") continue;
    const { id, to, state, tag, error } = event;
    const doubt = state === "unknown" ? " (it may have arrived)" : "";
    if (tag) (state === "sent" ? deliveredTags : undeliveredTags).add(tag);
    else if (state === "sent") note(`${id} sent`, at, "paged", formatAddress(to));
    else note(id, at, "undelivered", `${formatAddress(to)}${doubt}: ${error}`);
  }

  const isWaiting = and(isUnsentPage, eq(outbox.sessionId, sessionId), eq(outbox.kind, "alert"));
  for (const { id, channel, chat, tag, createdAt, error } of await db.select().from(outbox).where(isWaiting)) {
    if (tag) undeliveredTags.add(tag);
    else
      note(
        id,
        createdAt,
        "undelivered",
        `${formatAddress({ channel, chat })}, still trying${error ? `: ${error}` : ""}`,
      );
  }
  if (toldAt && entries.size === 0 && (await db.$count(sessionChats, eq(sessionChats.sessionId, sessionId))) === 0) {
    note("nobody", toldAt, "undelivered", "it has no chat to tell. Give its alert source a deliver_to");
  }
  for (const tag of deliveredTags) undeliveredTags.delete(tag);
  return { entries: [...entries.values()], undeliveredTags };
}
