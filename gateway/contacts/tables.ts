import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** Codes that were sent to prove a contact. One that has ended stays for a day, as it still counts against the rate. */
export const contactCodes = pgTable(
  "contact_codes",
  {
    /** Also the tag of the summons that carries it. */
    id: uuid().primaryKey(),
    person: text().notNull(),
    channel: text().notNull(),
    address: text().notNull(),
    code: text().notNull(),
    /** 0 once it has been used, replaced or guessed at too often. */
    triesLeft: integer().notNull(),
    sentAt: instant().notNull(),
    forgetAt: instant().notNull(),
  },
  (table) => [index().on(table.person)],
);
