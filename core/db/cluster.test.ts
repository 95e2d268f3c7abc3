import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, it, onTestFinished } from "vitest";
import { describeWith, startPostgres } from "../../test/support/servers.ts";
import { freshDatabaseUrl } from "../../test/support/stores.ts";
import { describeError } from "../util/errors.ts";
import { isStoreUnavailable, openStore } from "./open.ts";
import { leases } from "./tables.ts";

async function open(databaseUrl: string) {
  const store = await openStore({ dataDir: "unused", databaseUrl, log: pino({ enabled: false }) });
  onTestFinished(store.close);
  return store.db;
}

describeWith(["postgres"], "the store on Postgres", () => {
  it("migrates when several processes start together", async () => {
    const url = await freshDatabaseUrl();
    for (const db of await Promise.all(Array.from({ length: 6 }, () => open(url)))) {
      expect(await db.$count(leases)).toBe(0);
    }
  });

  it("has Postgres end a transaction whose process froze", async () => {
    const db = await open(await freshDatabaseUrl());
    expect(await db.execute(sql`show idle_in_transaction_session_timeout`)).toMatchObject({
      rows: [{ idle_in_transaction_session_timeout: "10s" }],
    });
  });

  it("reports an outage as such, and works again when Postgres is back", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const url = postgres.url.replace("@", ":hunter2@");
    const db = await open(url);
    const interrupted = db.transaction(async (tx) => {
      await tx.insert(leases).values({ name: "a", holder: "b", expiresAt: new Date() });
      // This leaves a second client idle in the pool.
      await db.$count(leases);
      await postgres.halt();
    });
    expect(await interrupted.catch(isStoreUnavailable)).toBe(true);
    expect(await db.$count(leases).catch(isStoreUnavailable)).toBe(true);
    const complaint = await open(url).catch(describeError);
    expect(complaint).toMatch(/check that it is running.*ECONNREFUSED/);
    expect(complaint).not.toContain("hunter2");

    await postgres.restart();
    expect(await db.transaction((tx) => tx.select().from(leases))).toEqual([]);
  });
});
