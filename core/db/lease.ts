import { randomUUID } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { change } from "./batched.ts";
import type { Db } from "./store.ts";
import { leases } from "./tables.ts";

/** With the sweep interval, this bounds how long work waits after a crash. */
export const LEASE_MS = 10_000;
export const RENEW_MS = 2500;

export const leaseEnd = sql`now() + ${sql.raw(`interval '${LEASE_MS} milliseconds'`)}`;

const takeLease = change(
  { types: { name: "text", holder: "text" }, key: ["name"] },
  ({ name, holder, rows }) => sql`
    insert into ${leases} (name, holder, expires_at) select ${name}, ${holder}, ${leaseEnd} from ${rows}
    on conflict (name) do update set holder = excluded.holder, expires_at = excluded.expires_at
    where ${leases.holder} = excluded.holder or ${leases.expiresAt} < now() returning name`,
  () => true,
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
    const [names, askedAtMs] = [[...this.#wanted], performance.now()];
    this.#wanted.clear();
    this.#next = undefined;
    const taken = await Promise.all(names.map((name) => takeLease(this.#db, { name, holder: this.#holder })));
    for (const [at, name] of names.entries()) {
      if (taken[at]) this.#renewedAtMs.set(name, askedAtMs);
      else this.#renewedAtMs.delete(name);
    }
  }
}
