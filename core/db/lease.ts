import { randomUUID } from "node:crypto";
import { and, eq, isNotNull, lt, or, sql } from "drizzle-orm";
import { sessions } from "../sessions/tables.ts";
import type { Db } from "./store.ts";
import { leases } from "./tables.ts";

/** With the sweep interval, this bounds how long work waits after a crash. */
export const LEASE_MS = 10_000;
export const RENEW_MS = 2500;

export const leaseEnd = sql`now() + ${sql.raw(`interval '${LEASE_MS} milliseconds'`)}`;

/** Makes one process at a time the owner of some work. */
export class Lease {
  readonly #db: Db;
  readonly #name: string;
  readonly #holder = randomUUID();
  #renewedAt = Number.NEGATIVE_INFINITY;

  constructor(db: Db, name: string) {
    this.#db = db;
    this.#name = name;
  }

  /** Timed from before the renewal was sent, so a process that was frozen knows that it has lost the lease. */
  get held(): boolean {
    return performance.now() - this.#renewedAt < LEASE_MS;
  }

  /** Takes or renews the lease. Cheap enough to call before each piece of work. */
  async hold(): Promise<boolean> {
    const askedAt = performance.now();
    if (askedAt - this.#renewedAt < RENEW_MS) return true;
    const mine = { holder: this.#holder, expiresAt: leaseEnd };
    const taken = await this.#db
      .insert(leases)
      .values({ name: this.#name, ...mine })
      .onConflictDoUpdate({
        target: leases.name,
        set: mine,
        setWhere: or(eq(leases.holder, this.#holder), lt(leases.expiresAt, sql`now()`)),
      })
      .returning();
    this.#renewedAt = taken.length > 0 ? askedAt : Number.NEGATIVE_INFINITY;
    return this.held;
  }

  async release(): Promise<void> {
    if (!this.held) return;
    this.#renewedAt = Number.NEGATIVE_INFINITY;
    await this.#db.delete(leases).where(and(eq(leases.name, this.#name), eq(leases.holder, this.#holder)));
  }
}

/** For a process that knows it is alone: whatever is still held belongs to one that died, and need not be waited out. */
export async function forgetLeases(db: Db): Promise<void> {
  await db.delete(leases);
  await db.update(sessions).set({ leasedUntil: null }).where(isNotNull(sessions.leasedUntil));
}
