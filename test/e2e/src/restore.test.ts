import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { audit, SERVER } from "../../../core/audit/audit.ts";
import { RESTORED } from "../../../core/audit/chain.ts";
import { auditKeyOf } from "../../../core/audit/key.ts";
import { restores } from "../../../core/backup/tables.ts";
import { rowsOf } from "../../../core/db/catalogue.ts";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { tempDir } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom, type Plan, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { bareCluster, configFor, linesIn, restoreFrom, settingsOf } from "../../support/lived-in.ts";
import { pageOf, phonesPlan, summoning } from "../../support/phones.ts";
import { runProgram } from "../../support/program.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes, type Mode } from "../../support/stores.ts";

type Store = Awaited<ReturnType<Mode["prepare"]>>;

const KEY = "the-key-of-the-old-installation";

async function backUp(room: Dutyroom) {
  const path = join(tempDir(), "backup.gz");
  writeFileSync(path, Buffer.from(await (await room.post("/api/backup", {}, ADMIN_TOKEN)).arrayBuffer()));
  return path;
}

const startIn = (store: Store, plan: Plan = {}) =>
  startDutyroom({ ...plan, mode: { name: "cluster", prepare: async () => store } });

const addKey = (room: Dutyroom, name: string) => room.api("/api/keys", { name, role: "viewer" });
const verify = (room: Dutyroom) => room.api("/api/audit/verify");

function withRestarts({ toml = "", modelMayAnswer = Promise.resolve() as Promise<unknown> } = {}) {
  const tool = restartTool();
  const plan: Plan = {
    script: (request) => modelMayAnswer.then(() => restarter(request)),
    toml: `${toml}\n${tool.toml}`,
  };
  return { plan, restarts: () => tool.runs().sort() };
}

describeWith(["postgres", "redis"], "a restore", () => {
  it("voids what was approved, pending or typed, says so, and runs none of it again", async () => {
    const { plan, restarts } = withRestarts();
    const old = await startDutyroom(plan);
    const [approved, pending] = [
      idIn(await old.ask("restart api", { chat: "fixes" })),
      idIn(await old.ask("restart db", { chat: "dba" })),
    ];
    await old.settle();
    // As when every worker is busy or down.
    for (const job of ["guard:take", "guard:typed"]) await old.app.runtime.background.finish(job);
    await old.ask(`/approve ${approved}`, { chat: "fixes" });
    await old.say("/run restart name=cache", { chat: "typed" });
    await expect.poll(() => rowsOf(old.app.runtime.db, sql`select from tool_jobs`)).toHaveLength(2);
    const path = await backUp(old);
    await old.restart();
    await old.ask(`/approve ${pending}`, { chat: "dba" });
    await expect.poll(restarts).toEqual(["api", "db"]);
    await old.app.stop();

    const store = await cluster.prepare();
    const { stdout } = await runProgram(["restore", path, "--config", configFor(store)], store.env);
    expect(stdout).toContain("These are voided");
    expect(stdout).toContain(`Request ${approved}, approved: restart {"name":"api"}`);
    expect(stdout).toContain(`Request ${pending}, pending: restart {"name":"db"}`);
    expect(stdout).toContain("Call under way: restart name=cache");

    const room = await startIn(store, plan);
    await room.heard(({ chat, text }) => chat === "typed" && text.includes("a backup was restored"));
    await room.restart();
    await room.settle();
    for (const chat of ["fixes", "dba"]) {
      expect(room.seenIn(chat).filter(({ text }) => text.includes("Voided"))).toMatchObject([
        { text: expect.stringContaining("It may have run after the backup") },
      ]);
    }
    expect((await room.ask(`/approve ${pending}`, { chat: "dba" })).text).toContain("a backup was restored");
    await room.settle();
    expect((await room.api("/api/approvals?state=void")).items).toHaveLength(2);
    expect((await room.api("/api/audit")).items).toContainEqual(
      expect.objectContaining({
        action: RESTORED,
        details: expect.objectContaining({ requests: [approved, pending] }),
      }),
    );
    expect(restarts()).toEqual(["api", "db"]);
  });

  it("answers a message that was waiting, but asks before a write that it could have made unasked", async () => {
    const model = gate();
    const { plan, restarts } = withRestarts({ toml: '[approvals]\nmode = "yolo"', modelMayAnswer: model.opened });
    const old = await startDutyroom(plan);
    await old.say("restart api");
    const path = await backUp(old);
    model.open();
    await expect.poll(restarts).toEqual(["api"]);
    await old.app.stop();

    const store = await cluster.prepare();
    await restoreFrom(path, await settingsOf(store));
    const room = await startIn(store, plan);
    await room.heard(({ kind }) => kind === "approval");
    await room.ask("restart db");
    await room.settle();
    expect(restarts()).toEqual(["api", "db"]);
  });

  it("makes no call that was waiting, and brings back no link of a page", async () => {
    const { plan, twilio, pushes } = await phonesPlan();
    const old = await startDutyroom(plan);
    const { queue } = summoning(old);
    await queue(pageOf("call", 1), pageOf("push", 1));
    await old.settle();
    const [bundled = ""] = await queue(pageOf("call", 2));
    const path = await backUp(old);
    await old.app.stop();

    const store = await cluster.prepare();
    await restoreFrom(path, await settingsOf(store));
    const room = await startIn(store, plan);
    room.clock.advance("1m");
    await room.settle();
    expect(twilio.calls).toHaveLength(1);
    expect(await summoning(room).reach(bundled)).toBe("missed: no word of whether it went out");
    expect((await fetch(JSON.parse(pushes[0]).click)).status).toBe(404);
  });

  it("brings back no key for report links, no pairing code and no sign-in", async () => {
    const old = await startDutyroom({ mode: cluster });
    const { db } = old.app.runtime;
    await db.execute(sql`insert into report_keys values (1, 'what-signs-the-links')`);
    await db.execute(sql`insert into sign_ins values ('of-a-cookie', 'session', '{}', null, 'seal', 'infinity')`);
    await old.ask("/pair");
    expect(await rowsOf(db, sql`select from codes`)).toHaveLength(1);
    expect(linesIn(await backUp(old)).join("\n")).not.toMatch(/what-signs-the-links|of-a-cookie|"table":"codes"/);
  });

  it("takes the audit key from a backup of the first release, which holds it", async () => {
    const store = await bareCluster();
    const path = fromPackageRoot("test/fixtures/stored-data/0.1.0/backup.ndjson.gz");
    const otherKey = await settingsOf(store, { DUTYROOM_AUDIT_KEY: KEY });
    await expect(restoreFrom(path, otherKey)).rejects.toThrow("in the first line of the backup");
    const restored = await runProgram(["restore", path, "--config", configFor(store)], store.env);
    expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining("Every process needs the audit key") });
    expect(statSync(join(store.dataDir, "audit.key")).mode & 0o777).toBe(0o600);
  });

  it("takes no forged entries for those of a restore", async () => {
    const room = await startDutyroom({ mode: cluster, env: { DUTYROOM_AUDIT_KEY: KEY } });
    await addKey(room, "ours");
    await room.settle();
    const withNoKey = { ...room.app.runtime, auditKey: auditKeyOf(undefined) };
    await transact(withNoKey, async (tx) => {
      await audit(tx, { actor: SERVER, action: RESTORED, details: {} });
      await tx.insert(restores).values({ backupAt: tx.now, isVoided: true, keyId: auditKeyOf(KEY).id });
    });
    expect((await verify(room)).problem).toMatchObject({ kind: "unkeyed", seq: 2 });
    await room.restart();
    await addKey(room, "later");
    expect((await verify(room)).problem).toMatchObject({ kind: "unkeyed", seq: 2 });
  });
});

describeInBothModes("a restore without the audit key", (mode) => {
  it("succeeds and serves, and its log verifies once the right key is given", async () => {
    const old = await startDutyroom({ mode, env: mode === cluster ? { DUTYROOM_AUDIT_KEY: KEY } : {} });
    const key = mode === cluster ? KEY : readFileSync(join(old.dataDir, "audit.key"), "utf8").trim();
    await addKey(old, "before");
    await old.settle();
    const path = await backUp(old);
    await old.app.stop();
    expect(linesIn(path).join("\n")).not.toContain(key);

    const store = await mode.prepare();
    expect(await restoreFrom(path, await settingsOf(store))).toMatchObject({ auditKey: "awaited" });
    const room = await startIn(store);
    expect(await addKey(room, "with no key")).toHaveProperty("key");
    expect(existsSync(join(store.dataDir, "audit.key"))).toBe(false);
    expect((await verify(room)).problem).toMatchObject({ kind: "wrong_key", seq: 1 });
    expect(JSON.stringify(room.logs)).toContain("goes on unkeyed until it has that key");
    expect(await room.api("/api/storage")).toMatchObject({ awaitedAuditKey: auditKeyOf(key).id });

    room.env.DUTYROOM_AUDIT_KEY = `${key}-mistyped`;
    await room.restart();
    await addKey(room, "with a wrong key");
    room.env.DUTYROOM_AUDIT_KEY = key;
    await room.restart();
    await addKey(room, "with the key");
    await room.settle();
    expect(await verify(room)).toEqual({
      ok: true,
      verified: 7,
      warnings: [expect.stringContaining("Entries 3 to 5 were written after a restore")],
    });
    await room.app.runtime.db.execute(
      sql`update audit_log set entry = jsonb_set(entry, '{action}', '"x"') where seq = 4`,
    );
    expect((await verify(room)).problem).toMatchObject({ kind: "altered", seq: 4 });
  });
});
