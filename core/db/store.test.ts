import { eq, sql } from "drizzle-orm";
import { integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { pino } from "pino";
import { expect, it, onTestFinished } from "vitest";
import { describeInBothModes } from "../../test/support/stores.ts";
import { inserter, lookup, rowOf } from "./batched.ts";
import { instant, serial } from "./columns.ts";
import { MOST_STATEMENTS } from "./connection.ts";
import { isStoreUnavailable, openStore } from "./open.ts";

const notes = pgTable("test_notes", {
  id: text().primaryKey(),
  position: serial(),
  readCount: integer(),
  body: jsonb(),
  tags: text().array(),
  writtenAt: instant(),
});

describeInBothModes("the store", (mode) => {
  async function start() {
    const { dataDir, env } = await mode.prepare();
    const open = async () => {
      const store = await openStore({ dataDir, databaseUrl: env.DUTYROOM_DATABASE_URL, log: pino({ enabled: false }) });
      onTestFinished(store.close);
      return store;
    };
    const store = await open();
    await store.db.execute(sql`
      create table ${notes} (id text primary key, position bigint generated always as identity,
        read_count integer, body jsonb, tags text[], written_at timestamptz(3))`);
    return { ...store, open };
  }

  it("gives back what it was given, after a restart too", async () => {
    const { db, close, open } = await start();
    const note = { id: "值班 🔥", readCount: 3, body: { a: [1, null] }, tags: ["a,b", '"'], writtenAt: new Date(1234) };
    await db.insert(notes).values(note);
    await close();
    expect(await db.select().from(notes).catch(isStoreUnavailable)).toBe(true);

    const reopened = await open();
    expect(reopened.mode).toBe(mode.name);
    expect(await reopened.db.select().from(notes)).toEqual([{ ...note, position: 1 }]);
  });

  it("keeps transactions apart, and undoes only those that fail", async () => {
    const { db } = await start();
    await db.insert(notes).values({ id: "counter", readCount: 0 });
    const increment = (fails: boolean) =>
      db.transaction(async (tx) => {
        const [row] = await tx.select().from(notes).where(eq(notes.id, "counter")).for("update");
        await tx
          .update(notes)
          .set({ readCount: Number(row?.readCount) + 1 })
          .where(eq(notes.id, "counter"));
        if (fails) throw new Error("changed my mind");
      });
    await Promise.allSettled(
      Array.from({ length: 40 }, (_, n) => [increment(n % 4 === 0), db.insert(notes).values({ id: `${n}` })]).flat(),
    );
    expect(await db.select().from(notes).where(eq(notes.id, "counter"))).toMatchObject([{ readCount: 30 }]);
    expect(await db.$count(notes)).toBe(41);
  });

  it("runs a prepared query inside the caller's transaction, and after many others", async () => {
    const { db } = await start();
    const add = inserter(notes, ["id", "body", "writtenAt"]);
    const since = lookup(
      { after: "bigint" },
      ({ after }) => sql`select * from ${notes} where position > ${after}`,
      rowOf(notes),
    );
    const kept = [{ id: "b", body: { 值: [null] }, writtenAt: new Date(1234) }, { id: "a" }];
    await add(db, kept);
    const undone = db.transaction(async (tx) => {
      await add(tx, [{ id: "c" }]);
      throw await since(tx, { after: 2 });
    });
    await expect(undone).rejects.toMatchObject([{ id: "c" }]);

    await Promise.all(Array.from({ length: 600 }, (_, n) => db.execute(sql.raw(`select ${n}`))));
    expect(await since(db, { after: 0 })).toMatchObject([kept[0], { id: "a", body: null, writtenAt: null }]);
  });

  it("answers reads that are made together each for itself, though one of them fails", async () => {
    const { db } = await start();
    await db.insert(notes).values({ id: "a", readCount: 12 });
    const share = lookup(
      { among: "integer" },
      ({ among }) => sql`select read_count / ${among} as each from ${notes}`,
      (row) => row,
    );
    // More rounds than the pool has connections, so that none may be kept.
    for (let round = 0; round < 12; round++) {
      const shares = [2, 0, 3].map((among) => share(db, { among }).catch((error) => error.cause.code));
      expect(await Promise.all(shares)).toEqual([[{ each: 6 }], "22012", [{ each: 4 }]]);
    }
  });

  it("answers lookups that meet in ever new ways, without keeping a statement for each", async () => {
    const { db } = await start();
    const multiples = Array.from({ length: 9 }, (_, by) =>
      lookup(
        { n: "integer" },
        ({ n }) => sql`select ${n} * ${by} as product`,
        ({ product }) => product,
      ),
    );
    await db.transaction(async (tx) => {
      for (let subset = 1; subset < 2 ** multiples.length; subset++) {
        const factors = [...multiples.keys()].filter((by) => subset & (1 << by));
        const asked = [2, 3].flatMap((n) => factors.map((by) => [n, by]));
        const found = await Promise.all(asked.map(([n, by]) => multiples[by](tx, { n })));
        expect(found).toEqual(asked.map(([n, by]) => [n * by]));
      }
      const { rows } = await tx.execute(sql`select from pg_prepared_statements where statement like '%as product%'`);
      expect(rows.length).toBeLessThanOrEqual(MOST_STATEMENTS + multiples.length);
    });
  });

  it("keeps nothing of statements that were started together, when one fails or another comes late", async () => {
    const { db } = await start();
    const add = inserter(notes, ["id"]);
    const together = db.transaction((tx) => Promise.all(["a", "a", "b"].map((id) => add(tx, [{ id }]))));
    await expect(together).rejects.toMatchObject({ cause: { code: "23505" } });
    const ended = await db.transaction(async (tx) => tx);
    await expect(add(ended, [{ id: "c" }])).rejects.toMatchObject({
      cause: { message: expect.stringContaining("has ended") },
    });
    expect(await db.$count(notes)).toBe(0);
  });

  it("reports bad data by its SQL state, not as an outage, and carries on", async () => {
    const { db } = await start();
    await db.transaction(async (tx) => {
      await tx.insert(notes).values({ id: "a" });
      const error = await tx.transaction((inner) => inner.insert(notes).values({ id: "a" })).catch((error) => error);
      expect(error.cause).toMatchObject({ code: "23505", constraint: "test_notes_pkey" });
      expect(isStoreUnavailable(error)).toBe(false);
    });
    expect(await db.insert(notes).values({ id: "\0" }).catch(isStoreUnavailable)).toBe(false);
    expect(await db.$count(notes)).toBe(1);
  });

  it("refuses a database that a newer version has migrated", async () => {
    const { db, close, open } = await start();
    await db.execute(sql`insert into applied_migrations values ('from the future')`);
    await close();
    await expect(open()).rejects.toThrow(/newer than this program.*Upgrade Dutyroom/);
    // A refused start lets go of the folder.
    await expect(open()).rejects.toThrow(/newer than this program/);
  });
});
