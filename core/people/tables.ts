import { index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { ROLES } from "../chat/roles.ts";
import { instant } from "../db/columns.ts";

/** Accounts that `/grant` or `/link` made known. What `[people]` says of an account outranks this. */
export const accounts = pgTable(
  "accounts",
  {
    channel: text().notNull(),
    user: text().notNull(),
    /** What an admin granted to this very account. */
    role: text({ enum: ROLES }),
    /** The `Actor.id` that it acts as, by `/link`. */
    linkedTo: text(),
    /** Whose account `[people]` last said that it is, so that its removal from there is noticed. */
    person: text(),
  },
  (table) => [primaryKey({ columns: [table.channel, table.user] }), index().on(table.linkedTo)],
);

/** Contacts that people have proved to be theirs. Those that `[people]` gives are not here. */
export const contacts = pgTable(
  "contacts",
  {
    person: text().notNull(),
    /** The id of a notifier. */
    channel: text().notNull(),
    address: text().notNull(),
    verifiedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.person, table.channel, table.address] })],
);
