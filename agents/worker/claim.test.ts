import { eq } from "drizzle-orm";
import { expect, it } from "vitest";
import { transact } from "../../core/runtime/runtime.ts";
import { enqueue, openSession, sessionById } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { gate } from "../../test/support/gate.ts";
import { describeWith } from "../../test/support/servers.ts";
import { cluster } from "../../test/support/stores.ts";
import { Claim, Interrupted } from "./claim.ts";

describeWith(["postgres", "redis"], "a claim", () => {
  /** With no worker, so that the test makes the only claims. */
  async function start() {
    const { runtime } = (await startDutyroom({ mode: cluster, role: "gateway" })).app;
    const withInput = (key) =>
      transact(runtime, async (tx) => {
        const { id } = await openSession(tx, { key, kind: "chat", privacy: "shared" });
        await enqueue(tx, id, { kind: "note", text: key });
        return id;
      });
    return { runtime, withInput };
  }

  it("commits nothing once a crash of the database has undone its lease and another worker has one", async () => {
    const { runtime, withInput } = await start();
    const id = await withInput("one");
    const onDisk = await sessionById(runtime.db, id);
    const first = await Claim.take(runtime, id);
    await runtime.db.update(sessions).set(onDisk).where(eq(sessions.id, id));
    const second = await Claim.take(runtime, id);

    await expect(first.commit(async () => {})).rejects.toThrow(Interrupted);
    await Promise.all([first.renew(), second.renew()]);
    expect([first.signal.aborted, second.signal.aborted]).toEqual([true, false]);
    await second.finish(async () => {});
    expect(await sessionById(runtime.db, id)).toMatchObject({ doneSeq: 1, leasedUntil: null });
  });

  it("goes to one of those who ask, and waits for no other session's lock", async () => {
    const { runtime, withInput } = await start();
    const [stuck, free] = [await withInput("stuck"), await withInput("free")];
    const [locked, release] = [gate(), gate()];
    const holder = transact(runtime, async (tx) => {
      await tx.select().from(sessions).where(eq(sessions.id, stuck)).for("update");
      locked.open();
      await release.opened;
    });
    await locked.opened;
    const late = Claim.take(runtime, stuck);
    const claims = await Promise.all([free, free, free].map((id) => Claim.take(runtime, id)));
    expect(claims.map((claim) => claim?.entry.input.text)).toEqual(["free", undefined, undefined]);
    release.open();
    await holder;
    expect(((await late) ?? (await Claim.take(runtime, stuck))).session).toMatchObject({ id: stuck, attempts: 1 });
  });
});
