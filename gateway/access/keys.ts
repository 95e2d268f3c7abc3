import { createHash, randomBytes } from "node:crypto";
import { and, asc, eq, isNotNull, isNull, notInArray, or, sql } from "drizzle-orm";
import { audit, SERVER } from "../../core/audit/audit.ts";
import { type Actor, hasRole, type Role } from "../../core/chat/roles.ts";
import { lookup, rowOf, typesOf } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import type { Log } from "../../core/util/log.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { apiKeys } from "./tables.ts";

/** Fixed, so that of several gateways starting together only one makes the first key. */
const FIRST_KEY_ID = "00000000-0000-4000-8000-000000000001";

export const ADMIN_TOKEN_ACTOR: Actor = { id: "key:admin", name: "admin", role: "admin" };
const TERMINAL_ACTOR: Actor = { id: "key:local", name: "terminal", role: "admin" };

const newKey = () => `dr_${randomBytes(32).toString("base64url")}`;
export const hashOf = (key: string) => createHash("sha256").update(key).digest("hex");

interface KeyLimits {
  expiresAt?: Date;
  requestsPerMinute?: number;
}

type KeyTerms = KeyLimits & { actsAs?: string };

/** Whoever presented a key. The keys of the environment and of the terminal have no limits. */
export interface Holder extends KeyLimits {
  actor: Actor;
}

async function personBehind(tx: Tx, { id }: Actor): Promise<string | undefined> {
  const [key] = await tx.select().from(apiKeys).where(sql`'key:' || ${apiKeys.id} = ${id}`);
  return key?.person ?? tx.directory.personActingAs(id)?.name;
}

const liveKeys = lookup(
  { ...typesOf(apiKeys, ["id", "hash"]), now: "timestamptz" },
  ({ id, hash, now }) => sql`
    select * from ${apiKeys}
    where (id = ${id} or hash = ${hash}) and revoked_at is null and (expires_at is null or expires_at > ${now})`,
  rowOf(apiKeys),
);

export class Keys {
  /** For the command line on this machine. It lives as long as the process, and is left in the data folder. */
  readonly localKey = newKey();
  readonly #runtime: Runtime;
  readonly #adminToken: string | undefined;

  constructor(runtime: Runtime, adminToken: string | undefined) {
    this.#runtime = runtime;
    this.#adminToken = adminToken;
  }

  async holderOf(key: string): Promise<Holder | undefined> {
    if (sameSecret(key, this.localKey)) return { actor: TERMINAL_ACTOR };
    if (this.#adminToken && sameSecret(key, this.#adminToken)) return { actor: ADMIN_TOKEN_ACTOR };
    return this.#liveKey({ hash: hashOf(key) });
  }

  /** Someone who showed a key earlier, unless it has since been revoked or has expired. */
  async recheck(actor: Actor): Promise<Holder | undefined> {
    if (actor.id === TERMINAL_ACTOR.id || actor.id === ADMIN_TOKEN_ACTOR.id) return { actor };
    return this.#liveKey({ id: actor.id.replace("key:", "") });
  }

  async #liveKey(which: { id: string } | { hash: string }): Promise<Holder | undefined> {
    const { db, clock, directory } = this.#runtime;
    const [found] = await liveKeys(db, { ...which, now: clock.now() });
    if (!found) return undefined;
    const { id, name, role, actsAs, expiresAt, requestsPerMinute } = found;
    const actor: Actor = { id: `key:${id}`, name, role };
    if (actsAs) {
      const theirs = directory.people.get(actsAs)?.role ?? "none";
      Object.assign(actor, { person: actsAs, role: hasRole(theirs, role) ? role : theirs });
    }
    return { actor, expiresAt: expiresAt ?? undefined, requestsPerMinute };
  }

  async actorFor(key: string): Promise<Actor | undefined> {
    return (await this.holderOf(key))?.actor;
  }

  async create(name: string, role: Role, by: Actor, terms: KeyTerms = {}): Promise<{ id: string; key: string }> {
    const key = newKey();
    return { id: theRow(await this.#insert(key, { name, role, ...terms }, by)).id, key };
  }

  /** Returns a key only the first time, and only when the environment supplies none. */
  async createFirstAdminKey(): Promise<string | undefined> {
    if (this.#adminToken) return undefined;
    const key = newKey();
    const inserted = await this.#insert(key, { id: FIRST_KEY_ID, name: "first admin", role: "admin" }, SERVER);
    return inserted.length > 0 ? key : undefined;
  }

  /** Oldest first. */
  list(limit: number, afterId?: string) {
    const { id, name, role, actsAs: person, requestsPerMinute, createdAt, expiresAt, revokedAt } = apiKeys;
    return this.#runtime.db
      .select({ id, name, role, person, requestsPerMinute, createdAt, expiresAt, revokedAt })
      .from(apiKeys)
      .where(afterId ? sql`(created_at, id) > (select created_at, id from api_keys where id = ${afterId})` : undefined)
      .orderBy(asc(createdAt), asc(id))
      .limit(limit);
  }

  revoke(id: string, by: Actor): Promise<boolean> {
    return transact(this.#runtime, async (tx) => {
      const [revoked] = await tx.update(apiKeys).set({ revokedAt: tx.now }).where(eq(apiKeys.id, id)).returning();
      if (revoked) await audit(tx, { actor: by, action: "key.revoked", details: { id, name: revoked.name } });
      return revoked !== undefined;
    });
  }

  #insert(key: string, details: { id?: string; name: string; role: Role } & KeyTerms, by: Actor) {
    return transact(this.#runtime, async (tx) => {
      const row = { ...details, person: await personBehind(tx, by), hash: hashOf(key), createdAt: tx.now };
      const inserted = await tx.insert(apiKeys).values(row).onConflictDoNothing().returning({ id: apiKeys.id });
      const expiresAt = details.expiresAt?.toISOString();
      for (const { id } of inserted)
        await audit(tx, { actor: by, action: "key.created", details: { ...details, id, expiresAt } });
      return inserted;
    });
  }
}

/** Those made by or for people who are no longer under `[people]`. */
export async function revokeOrphanedKeys(tx: Tx, log: Log): Promise<void> {
  const { people } = tx.directory;
  const isOrphaned = or(
    ...[apiKeys.person, apiKeys.actsAs].map((name) => and(isNotNull(name), notInArray(name, [...people.keys()]))),
  );
  const revoked = await tx
    .update(apiKeys)
    .set({ revokedAt: tx.now })
    .where(and(isOrphaned, isNull(apiKeys.revokedAt)))
    .returning();
  for (const { id, name, person, actsAs } of revoked) {
    await audit(tx, { actor: SERVER, action: "key.revoked", details: { id, name } });
    const whose = person && !people.has(person) ? `${person} made it` : `${actsAs} holds it`;
    log.warn(`The API key "${name}" is revoked, since ${whose} and is no longer under [people].`);
  }
}
