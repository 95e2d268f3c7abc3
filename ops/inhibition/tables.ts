import { boolean, index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** The alerts that fit one side of an inhibit rule. A source need not be in any incident. */
export const inhibitionSides = pgTable(
  "inhibition_sides",
  {
    /** The alert's. */
    key: text().notNull(),
    /** A digest of the rule. */
    rule: text().notNull(),
    /** A digest of the rule and the values of its `equal` labels. A source inhibits the targets of its scope. */
    scope: text().notNull(),
    isSource: boolean().notNull(),
    /** It fits the other side too. Two such alerts do not inhibit each other. */
    isTwoSided: boolean().notNull(),
    name: text().notNull(),
    /** A source whose sender has gone quiet inhibits nothing after this. */
    expiresAt: instant(),
  },
  (table) => [
    primaryKey({ columns: [table.key, table.scope, table.isSource] }),
    index().on(table.scope, table.isSource, table.isTwoSided, table.name),
  ],
);

export type Side = typeof inhibitionSides.$inferSelect;
