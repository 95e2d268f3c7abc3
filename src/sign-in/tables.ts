import { index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { Actor } from "../../core/chat/roles.ts";
import { instant } from "../../core/db/columns.ts";

/** A browser's cookie, or a one-time link that becomes one. */
export const signIns = pgTable(
  "sign_ins",
  {
    hash: text().primaryKey(),
    kind: text({ enum: ["cookie", "link"] }).notNull(),
    actor: jsonb().$type<Actor>().notNull(),
    /** The `[oidc.*]` table that vouched for the actor. Null when a key did. */
    provider: text(),
    /** Ties it to the admin token or the provider's settings, so that changing those ends it. */
    seal: text().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [index().on(table.expiresAt)],
);
