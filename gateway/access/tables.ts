import { index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { type Actor, ROLES } from "../../core/chat/roles.ts";
import { instant } from "../../core/db/columns.ts";

export const DEFAULT_REQUESTS_PER_MINUTE = 12_000;

export const apiKeys = pgTable(
  "api_keys",
  {
    id: uuid().primaryKey().defaultRandom(),
    name: text().notNull(),
    role: text({ enum: ROLES }).notNull(),
    /** SHA-256 is enough, since a key is 256 random bits. */
    hash: text().notNull().unique(),
    /** The one under `[people]` who made it, or made the key that did. It is revoked when they are removed. */
    person: text(),
    /** The one under `[people]` whose teams, contacts and shifts it has. It too is revoked when they are removed. */
    actsAs: text(),
    createdAt: instant().notNull(),
    revokedAt: instant(),
    expiresAt: instant(),
    /** At each gateway. */
    requestsPerMinute: integer().notNull().default(DEFAULT_REQUESTS_PER_MINUTE),
  },
  (table) => [index().on(table.createdAt, table.id)],
);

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
