import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { Message, MessageKind } from "../chat/message.ts";
import { WAYS } from "../chat/ways.ts";
import { instant, serial } from "../db/columns.ts";

export const DELIVERY_STATES = ["pending", "sent", "unknown", "failed"] as const;

/** Each is capped by itself, so that neither tests nor codes can use up what a page needs. */
export const PURPOSES = ["page", "test", "code"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** What only the sender of a summons reads. It is apart from `chat` and `message`, which the mirror and the API show. */
export interface Summoned {
  person: string;
  address: string;
  purpose: Purpose;
  command?: string;
  code?: string;
  waitsMs?: number;
}

/** One message for one chat. Rows that could not be delivered stay here, with the reason. */
export const outbox = pgTable(
  "outbox",
  {
    id: uuid().primaryKey(),
    position: serial(),
    sessionId: uuid(),
    channel: text().notNull(),
    chat: text().notNull(),
    thread: text(),
    replyTo: text(),
    slot: text(),
    onlyAsEdit: boolean().notNull().default(false),
    under: text(),
    /** Set where it is no chat message. `channel` is then that of a `Contact`, and `chat` is `person:NAME`. */
    way: text({ enum: WAYS }),
    summoned: jsonb().$type<Summoned>(),
    /** Shared by the summonses that went as one. */
    attemptId: uuid(),
    /** A summons that has been neither withdrawn nor acknowledged, sent or not. */
    wanted: boolean().notNull().default(false),
    kind: text().$type<MessageKind>().notNull(),
    /** Goes ahead of everything else in its chat, and may use the reserved part of a rate. */
    page: boolean().notNull(),
    /** A page of an incident that nobody has answered. It goes first of all, and is never given up. */
    live: boolean().notNull().default(false),
    /** Live, and of a critical incident, which goes ahead of the milder ones. */
    critical: boolean().notNull().default(false),
    /** Where its incident has ended, the line that stands for it in a digest, by session. A digest has several. */
    endings: jsonb().$type<Record<string, string>>(),
    /** Admins have heard that it has not arrived. */
    reported: boolean().notNull().default(false),
    message: jsonb().$type<Message>().notNull(),
    state: text({ enum: DELIVERY_STATES }).notNull(),
    tag: uuid(),
    /** It will not get its reader's attention soon, whatever its state: see `reachOf`. */
    missed: boolean().notNull().default(false),
    /** A split message resumes after these. */
    partsSent: integer().notNull().default(0),
    /** The platform refused the markup, so it goes as plain text. */
    plain: boolean().notNull().default(false),
    /** Failed tries of the current part, and how many of them may have been delivered all the same. */
    attempts: integer().notNull().default(0),
    unclearAttempts: integer().notNull().default(0),
    failingSince: instant(),
    error: text(),
    dueAt: instant().notNull(),
    traceId: text().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index()
      .on(
        table.channel,
        table.chat,
        ...[table.critical, table.live, table.page].map((first) => first.desc().nullsFirst()),
        table.position,
      )
      .where(sql`${table.state} = 'pending'`),
    index().on(table.sessionId).where(sql`${table.live} or (${table.page} and ${table.state} = 'pending')`),
    index().on(table.position).where(sql`${table.state} in ('unknown', 'failed')`),
    index().on(table.tag).where(sql`${table.tag} is not null`),
    index().on(table.replyTo).where(sql`${table.channel} = 'api'`),
    index().on(table.dueAt).where(sql`${table.state} = 'pending' and ${table.way} is not null`),
    index().on(table.attemptId).where(sql`${table.attemptId} is not null`),
    index().on(table.tag, table.sessionId).where(sql`${table.wanted}`),
  ],
);

export type Delivery = typeof outbox.$inferSelect;

// Spelled out, so that the partial indexes are used.
export const isChatMessage = sql`${outbox.way} is null`;
export const isUnsentSummons = sql`(${outbox.state} = 'pending' and ${outbox.way} is not null)`;
export const isWanted = sql`${outbox.wanted}`;

const ATTEMPT_STATES = [
  /** Stored before the request, which is therefore never made again. */
  "begun",
  /** The service has taken it, and will say what became of it. */
  "awaited",
  "reached",
  /** It went, and got nobody's attention. */
  "missed",
  "unknown",
  /** The service surely did not take it. */
  "refused",
  /** None was made, and people were told of the cap. */
  "capped",
] as const;

/** One push, mail, SMS or call, for one summons or several. */
export const attempts = pgTable(
  "summons_attempts",
  {
    id: uuid().primaryKey(),
    channel: text().notNull(),
    way: text({ enum: WAYS }).notNull(),
    person: text().notNull(),
    address: text().notNull(),
    purpose: text({ enum: PURPOSES }).notNull(),
    title: text().notNull(),
    state: text({ enum: ATTEMPT_STATES }).notNull(),
    /** In a few words, for the timeline. */
    why: text(),
    /** The service's id of it. */
    ref: text(),
    begunAt: instant().notNull(),
    /** While it is begun or awaited, it counts as missed from then on. */
    deadline: instant().notNull(),
    /** When to look at it next: to give it up, to ask the service, or to cancel it. */
    followAt: instant(),
    /** It goes on by itself until it is cancelled. */
    repeats: boolean().notNull().default(false),
    /** Of the token in its link, which is stored nowhere. */
    linkHash: text(),
    replyCode: text(),
    acknowledgedAt: instant(),
  },
  (table) => [
    index().on(table.person, table.begunAt),
    index().on(table.channel, table.address, table.begunAt),
    index().on(table.ref).where(sql`${table.ref} is not null`),
    index().on(table.linkHash).where(sql`${table.linkHash} is not null`),
    index().on(table.followAt).where(sql`${table.followAt} is not null`),
  ],
);

export type Attempt = typeof attempts.$inferSelect;
