import { createHmac, randomBytes } from "node:crypto";
import { and, eq, gt, lte } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { HOUR_MS, later } from "../../core/util/clock.ts";
import type { AccessConfig } from "./config.ts";
import { ADMIN_TOKEN_ACTOR, type Holder, hashOf, type Keys } from "./keys.ts";
import { signIns } from "./tables.ts";

const LINK_LIFETIME_MS = HOUR_MS;

type Row = typeof signIns.$inferSelect;
type Who = Pick<Row, "actor" | "provider">;

export interface AccessSettings {
  config: AccessConfig;
  adminToken?: string;
}

export interface Ticket {
  token: string;
  expiresAt: Date;
}

/** The token is in the fragment, which reaches no proxy's log and no chat's link preview. */
export const linkTo = (serverUrl: string, { token }: Ticket): string => `${serverUrl}/sign-in#${token}`;

/** Who is signed in to the console. A sign-in lasts no longer than whatever vouched for it. */
export class SignIns {
  readonly #runtime: Runtime;
  readonly #keys: Keys;
  readonly #settings: AccessSettings;

  constructor(runtime: Runtime, keys: Keys, settings: AccessSettings) {
    this.#runtime = runtime;
    this.#keys = keys;
    this.#settings = settings;
  }

  async withKey(key: string, address: string): Promise<Ticket | undefined> {
    const holder = await this.#keys.holderOf(key);
    return holder && this.#begin({ actor: holder.actor, provider: null }, { method: "key", address });
  }

  async withLink(token: string, address: string): Promise<Ticket | undefined> {
    const [link] = await this.#runtime.db.delete(signIns).where(this.#matches("link", token)).returning();
    return link && (await this.#stillHolder(token, link)) && this.#begin(link, { method: "link", address });
  }

  withProvider(provider: string, actor: Actor, address: string): Promise<Ticket> {
    return this.#begin({ actor, provider }, { method: "oidc", provider, address });
  }

  /** For the holder of a key, whom the link then signs in. */
  makeLink(actor: Actor): Promise<Ticket> {
    return transact(this.#runtime, async (tx) => {
      await audit(tx, { actor, action: "console.link_made", details: {} });
      return this.#issue(tx, "link", { actor, provider: null }, LINK_LIFETIME_MS);
    });
  }

  async holderOf(cookie: string): Promise<Holder | undefined> {
    const [row] = await this.#runtime.db.select().from(signIns).where(this.#matches("cookie", cookie));
    return row && this.#stillHolder(cookie, row);
  }

  end(cookie: string): Promise<void> {
    return transact(this.#runtime, async (tx) => {
      const [ended] = await tx.delete(signIns).where(this.#matches("cookie", cookie)).returning();
      if (ended) await audit(tx, { actor: ended.actor, action: "console.signed_out", details: {} });
    });
  }

  endAll(by: Actor): Promise<void> {
    return transact(this.#runtime, async (tx) => {
      await tx.delete(signIns);
      await audit(tx, { actor: by, action: "console.all_signed_out", details: {} });
    });
  }

  #begin(who: Who, details: Record<string, string>): Promise<Ticket> {
    const lifetimeMs = this.#providerOf(who)?.lifetime ?? this.#settings.config.server.sign_in_lifetime;
    return transact(this.#runtime, async (tx) => {
      await audit(tx, { actor: who.actor, action: "console.signed_in", details });
      return this.#issue(tx, "cookie", who, lifetimeMs);
    });
  }

  async #issue(tx: Tx, kind: Row["kind"], { actor, provider }: Who, lifetimeMs: number): Promise<Ticket> {
    const token = randomBytes(32).toString("hex");
    const expiresAt = later(tx.now, lifetimeMs);
    const seal = this.#seal(token, { actor, provider });
    await tx.delete(signIns).where(lte(signIns.expiresAt, tx.now));
    await tx.insert(signIns).values({ hash: hashOf(token), kind, actor, provider, seal, expiresAt });
    return { token, expiresAt };
  }

  async #stillHolder(token: string, row: Row): Promise<Holder | undefined> {
    if (row.seal !== this.#seal(token, row) || this.#runtime.directory.isRemoved(row.actor.id)) return undefined;
    return row.provider ? { actor: row.actor } : this.#keys.recheck(row.actor);
  }

  /** Keyed with the token, which is not stored, so that the table is no help in guessing the admin token. */
  #seal(token: string, who: Who): string {
    const { issuer, client_id, groups_claim, person_claim, roles } = this.#providerOf(who) ?? {};
    const adminToken = who.actor.id === ADMIN_TOKEN_ACTOR.id && this.#settings.adminToken;
    const grounds = JSON.stringify([adminToken, issuer, client_id, groups_claim, person_claim, roles]);
    return createHmac("sha256", token).update(grounds).digest("hex");
  }

  #providerOf({ provider }: Who) {
    return provider ? this.#settings.config.oidc[provider] : undefined;
  }

  #matches(kind: Row["kind"], token: string) {
    const isUnexpired = gt(signIns.expiresAt, this.#runtime.clock.now());
    return and(eq(signIns.hash, hashOf(token)), eq(signIns.kind, kind), isUnexpired);
  }
}
