import { randomUUID } from "node:crypto";
import { and, eq, lt, or, sql } from "drizzle-orm";
import { prepared, type Slots } from "./prepared.ts";
import type { Db } from "./store.ts";
import { leases } from "./tables.ts";

/** With the sweep interval, this bounds how long work waits after a crash. */
export const LEASE_MS = 10_000;
export const RENEW_MS = 2500;

export const leaseEnd = sql`now() + ${sql.raw(`interval '${LEASE_MS} milliseconds'`)}`;

const takeLeases = prepared((db, { names, holder }: Slots<"names" | "holder">) =>
  db
    .insert(leases)
    .select(sql`select name, ${holder}::text, ${leaseEnd} from json_array_elements_text(${names}::text::json) name`)
    .onConflictDoUpdate({
      target: leases.name,
      set: { holder, expiresAt: leaseEnd },
      setWhere: or(eq(leases.holder, holder), lt(leases.expiresAt, sql`now()`)),
    })
    .returning({ name: leases.name }),
);

/** Makes one process at a time the owner of some work. */
export interface Lease {
  /** Timed from before the renewal was sent, so a process that was frozen knows that it has lost the lease. */
  readonly held: boolean;
  /** Takes or renews the lease. Cheap enough to call before each piece of work. */
  hold(): Promise<boolean>;
  release(): Promise<void>;
}

/** A process's leases. One statement renews all that were asked for since the last, so one that is not runs out. */
export class Leases {
  readonly #db: Db;
  readonly #holder = randomUUID();
  readonly #wanted = new Set<string>();
  readonly #renewedAtMs = new Map<string, number>();
  #next?: Promise<void>;
  #latest?: Promise<void>;

  constructor(db: Db) {
    this.#db = db;
  }

  named(name: string): Lease {
    const ageMs = () => performance.now() - (this.#renewedAtMs.get(name) ?? Number.NEGATIVE_INFINITY);
    return {
      get held() {
        return ageMs() < LEASE_MS;
      },
      hold: async () => {
        this.#wanted.add(name);
        if (ageMs() >= RENEW_MS) await this.#renewSoon();
        return ageMs() < LEASE_MS;
      },
      release: async () => {
        this.#wanted.delete(name);
        // Or a renewal that is under way would take it back.
        await this.#latest?.catch(() => {});
        if (ageMs() >= LEASE_MS) return;
        this.#renewedAtMs.delete(name);
        await this.#db.delete(leases).where(and(eq(leases.name, name), eq(leases.holder, this.#holder)));
      },
    };
  }

  #renewSoon(): Promise<void> {
    this.#next ??= Promise.resolve().then(() => this.#renew());
    this.#latest = this.#next;
    return this.#next;
  }

  async #renew(): Promise<void> {
    // In one order, so that two processes cannot deadlock.
    const [names, askedAtMs] = [[...this.#wanted].sort(), performance.now()];
    this.#wanted.clear();
    this.#next = undefined;
    const taken = await takeLeases(this.#db, { names: JSON.stringify(names), holder: this.#holder });
    for (const name of names) this.#renewedAtMs.delete(name);
    for (const { name } of taken) this.#renewedAtMs.set(name, askedAtMs);
  }
}
