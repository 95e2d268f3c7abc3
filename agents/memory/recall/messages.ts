import { desc, eq, gt, type SQL, sql } from "drizzle-orm";
import type { Origin } from "../../../core/chat/address.ts";
import { looksLikeCommand } from "../../../core/commands/command.ts";
import type { Db } from "../../../core/db/store.ts";
import { events } from "../../../core/mirror/tables.ts";
import { searchCounters } from "../../../core/search/tables.ts";
import { sessions } from "../../../core/sessions/tables.ts";
import type { Entry } from "../../search/entries.ts";
import { tagsOfMessage } from "./visibility.ts";

export const MIRROR_CURSOR = "mirror";

/** The `seq` of the last event that search has indexed. */
export const indexedUpTo = sql<number>`coalesce((select value from ${searchCounters} where name = ${MIRROR_CURSOR}), 0)`;

/** A search reads so many of the events that wait to be indexed. */
const MOST_UNINDEXED = 500;

/** Relays are copies, and notices are mostly the replies to commands. */
const isTalk = sql`(${events.event}->>'type' = 'message.in'
  or (${events.event}->>'type' = 'message.out' and ${events.event}->>'kind' in ('answer', 'findings', 'report')))`;

/** The incident whose record an event may have changed. */
const touchedIncident = sql<number | null>`case
  when ${events.event}->>'type' = 'alert.in' then (${events.event}->>'incident')::integer
  when ${events.event}->>'type' = 'record.changed' and ${events.event}->>'kind' = 'incident'
    then (${events.event}->>'id')::integer
  when ${events.event}->>'type' in ('message.out', 'tool.finished') then ${sessions.incident} end`;

export const readEvents = (db: Db, where: SQL, order: SQL, limit: number) =>
  db
    .select({
      seq: events.seq,
      at: events.at,
      sessionId: events.sessionId,
      incident: sessions.incident,
      touchedIncident,
      talk: sql`case when ${isTalk} then ${events.event} end`.mapWith(events.event),
    })
    .from(events)
    .leftJoin(sessions, eq(sessions.id, events.sessionId))
    .where(where)
    .orderBy(order)
    .limit(limit);

type Row = Awaited<ReturnType<typeof readEvents>>[number];

export const sourceOfMessage = ({ channel, chat, ref }: Origin): string => `message:${channel}:${chat}:${ref}`;

export function entriesOf({ talk, at, sessionId, incident }: Row): Entry[] {
  const where = { at, sessionId, incident };
  // Commands are left out: they carry pairing codes and personal notes, and every `/recall` would find itself.
  if (talk?.type === "message.in" && !looksLikeCommand(talk.text)) {
    const { from, actor, text, attachments = [] } = talk;
    const said = { title: actor.name, text: [text, ...attachments].join("\n") };
    return [{ ...where, ...said, source: sourceOfMessage(from), tags: tagsOfMessage(from, sessionId) }];
  }
  // An incident's findings are found in its record.
  if (talk?.type === "message.out" && !(incident && talk.kind === "findings")) {
    const said = { title: "Dutyroom", text: [talk.card?.title, talk.text].filter(Boolean).join("\n") };
    return [{ ...where, ...said, source: `message:${talk.id}`, tags: tagsOfMessage(talk.to, sessionId) }];
  }
  return [];
}

export async function unindexedMessages(db: Db): Promise<Entry[]> {
  return (await readEvents(db, gt(events.seq, indexedUpTo), desc(events.seq), MOST_UNINDEXED)).flatMap(entriesOf);
}
