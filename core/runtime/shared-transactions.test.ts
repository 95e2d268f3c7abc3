import { eq, sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { gate } from "../../test/support/gate.ts";
import { describeWith } from "../../test/support/servers.ts";
import { cluster, describeInBothModes } from "../../test/support/stores.ts";
import { events } from "../mirror/tables.ts";
import { enqueue, openSession } from "../sessions/sessions.ts";
import { inbox, sessions } from "../sessions/tables.ts";
import { withTrace } from "../util/log.ts";
import { transact } from "./runtime.ts";
import { sharedTransactions } from "./shared-transactions.ts";

async function start(mode) {
  const { runtime } = (await startDutyroom({ mode })).app;
  const together = sharedTransactions();
  const open = (key) => transact(runtime, (tx) => openSession(tx, { key, kind: "chat", privacy: "shared" }));
  /** Resolves with the id of its transaction. */
  const note = (key, { id }, text, then = () => {}) =>
    withTrace(`trace of ${text}`, () =>
      together(runtime, key, async (tx) => {
        await enqueue(tx, id, { kind: "note", text });
        tx.record(id, { type: "run.ended", runId: text, reason: "answered" });
        then();
        return (await tx.execute(sql`select pg_current_xact_id()::text as id`)).rows[0].id;
      }),
    );
  const notesIn = async ({ id }) =>
    (await runtime.db.select().from(inbox).where(eq(inbox.sessionId, id)).orderBy(inbox.seq)).map(
      ({ seq, input }) => `${seq} ${input.text}`,
    );
  return { runtime, open, note, notesIn };
}

describeInBothModes("work that waits together", (mode) => {
  it("shares a transaction unless it shares a key, and keeps its own trace and its order", async () => {
    const { runtime, open, note, notesIn } = await start(mode);
    const session = await open("one");
    const [a, b, c] = await Promise.all([note("x", session, "a"), note("y", session, "b"), note("x", session, "c")]);
    expect([a === b, a === c]).toEqual([true, false]);
    expect(await notesIn(session)).toEqual(["1 a", "2 b", "3 c"]);
    const recorded = await runtime.db.select().from(events).orderBy(events.seq);
    expect(recorded.map(({ seq, traceId }) => `${seq} ${traceId}`)).toEqual([
      "1 trace of a",
      "2 trace of b",
      "3 trace of c",
    ]);
  });

  it("is each done once when another throws, or writes to a session that is gone", async () => {
    const { runtime, open, note, notesIn } = await start(mode);
    const [good, bad] = [await open("good"), await open("bad")];
    const ends = await Promise.allSettled([
      note("bad", bad, "undone", () => expect.unreachable("changed my mind")),
      note("good", good, "kept"),
      note("gone", { id: crypto.randomUUID() }, "lost"),
    ]);
    expect(ends).toMatchObject([
      { status: "rejected" },
      { status: "fulfilled" },
      { reason: { cause: { code: "23502" } } },
    ]);
    expect([await notesIn(good), await notesIn(bad)]).toEqual([["1 kept"], []]);
    expect(await runtime.db.select().from(events)).toMatchObject([{ seq: 1, sessionId: good.id }]);
  });
});

describeWith(["postgres", "redis"], "a session that stays locked", () => {
  it("holds up neither the work that came with its own, nor what comes later", async () => {
    const { runtime, open, note, notesIn } = await start(cluster);
    const [stuck, free] = [await open("stuck"), await open("free")];
    const [locked, release] = [gate(), gate()];
    const holder = transact(runtime, async (tx) => {
      await tx.select().from(sessions).where(eq(sessions.id, stuck.id)).for("update");
      locked.open();
      await release.opened;
    });
    await locked.opened;
    const waiting = [note("stuck", stuck, "first")];
    await note("free", free, "beside");
    waiting.push(note("stuck", stuck, "second"));
    await new Promise(setImmediate);
    await note("free", free, "later");
    expect([await notesIn(free), await notesIn(stuck)]).toEqual([["1 beside", "2 later"], []]);
    release.open();
    await Promise.all([holder, ...waiting]);
    expect(await notesIn(stuck)).toHaveLength(2);
  });
});
