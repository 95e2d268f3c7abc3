import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { Message, MessageKind } from "../chat/message.ts";
import { WAYS } from "../chat/ways.ts";
import { instant, serial } from "../db/columns.ts";

export const DELIVERY_STATES = ["pending", "sent", "unknown", "failed"] as const;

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
    /** Set where it is no chat message. `channel` and `chat` are then those of a `Contact`. */
    way: text({ enum: WAYS }),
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
  ],
);

export type Delivery = typeof outbox.$inferSelect;
