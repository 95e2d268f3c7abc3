import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { audit, SERVER } from "../../../core/audit/audit.ts";
import { pruneAudit } from "../../../core/audit/checkpoint.ts";
import { auditKeyOf } from "../../../core/audit/key.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, startDutyroom } from "../../support/dutyroom.ts";
import { runProgram } from "../../support/program.ts";
import { cluster, embedded } from "../../support/stores.ts";

const KEY = "an-audit-key-for-tests";
const keyed = { env: { DUTYROOM_AUDIT_KEY: KEY } };

const note = (runtime, details = {}) => transact(runtime, (tx) => audit(tx, { actor: SERVER, action: "n", details }));
const entries = async (room) => (await room.api("/api/audit?limit=1000")).items.reverse();
const verify = (room) => room.api("/api/audit/verify");
const tamper = (room, statement) => room.app.runtime.db.execute(sql.raw(statement));
const withNoKey = (room) => ({ ...room.app.runtime, auditKey: auditKeyOf(undefined) });

async function withFiveEntries(plan: object = keyed) {
  const room = await startDutyroom(plan);
  for (let n = 0; n < 5; n++) await note(room.app.runtime, { n });
  await room.app.runtime.background.runAll();
  return room;
}

describe("what is audited", () => {
  it("lists each admin action with who did it, a page at a time, for admins only", async () => {
    const room = await startDutyroom(keyed);
    const { id, key } = await room.api("/api/keys", { name: "ci", role: "operator" });
    expect((await room.get("/api/audit", key)).status).toBe(403);
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    await fetch(`${room.app.url}/api/keys/${id}`, { method: "DELETE", headers });
    await room.ask("/grant hook:dan viewer", { user: "root" });
    const offer = await room.ask("/pair");
    await room.ask(/`(\/pair [^`]+)`/.exec(offer.text)?.[1] ?? "", { chat: "dev", user: "bob" });
    await room.ask("/unpair", { chat: "dev" });
    const code = await room.ask("/link", { chat: "@alice" });
    await room.ask(/`(\/link [^`]+)`/.exec(code.text)?.[1] ?? "", { chat: "@al", user: "al" });
    await room.ask("/unlink", { chat: "@al", user: "al" });

    const log = await entries(room);
    expect(log.map(({ actor, action }) => `${actor.id} ${action}`)).toEqual([
      "key:admin key.created",
      "key:admin key.revoked",
      "person:root role.granted",
      "person:bob chat.paired",
      "person:alice chat.unpaired",
      "hook:al account.linked",
      "person:alice account.unlinked",
    ]);
    expect(JSON.stringify(log)).not.toContain(key);
    const { next } = await room.api("/api/audit?limit=2");
    expect((await room.api(`/api/audit?limit=2&cursor=${next}`)).items.map(({ seq }) => seq)).toEqual([5, 4]);
  });

  it("lists a delivery that an admin sends again", async () => {
    const room = await startDutyroom(keyed);
    room.receiver.respond = () => 400;
    const { id } = await room.ask("/whoami");
    await room.settle();
    await room.api(`/api/deliveries/${id}/retry`, {});
    expect(await entries(room)).toMatchObject([{ action: "delivery.retried", details: { id } }]);
  });

  it("survives odd values, masks secrets and keeps a digest of what is large", async () => {
    const room = await startDutyroom(keyed);
    const odd = { zz: 1e21, b: -0, 10: 0.1, 9: "a\0\ud800值", when: new Date(0), gone: undefined };
    await note(room.app.runtime, { odd, text: `${KEY} password=hunter2`, large: "x".repeat(20_000) });
    const [{ details }] = await entries(room);
    expect(details).toMatchObject({ text: "[redacted] password=[redacted]", large: { bytes: 20_002 } });
    expect(await verify(room)).toMatchObject({ ok: true, verified: 1 });
  });

  it("has no gap when two processes write at once, holding locks, and some roll back", async () => {
    const room = await startDutyroom({ ...keyed, mode: cluster });
    const other = await startApp(await loadSettings(room.writeConfig(), room.env), { role: "visitor" });
    tidyAfterTest(other.stop);
    const results = await Promise.allSettled(
      Array.from({ length: 60 }, (_, n) =>
        transact((n % 2 ? other : room.app).runtime, async (tx) => {
          await audit(tx, { actor: SERVER, action: "before", details: {} });
          await tx.execute(sql`select pg_advisory_xact_lock(${n % 3})`);
          await audit(tx, { actor: SERVER, action: "after", details: {} });
          if (n >= 50) throw new Error("rolled back");
        }),
      ),
    );
    expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(50);
    expect(await verify(room)).toMatchObject({ ok: true, verified: 100 });
  });
});

describe("verification", () => {
  it.each([
    ["altered", 3, `update audit_log set entry = jsonb_set(entry, '{details,n}', '9') where seq in (3, 4)`],
    ["missing", 2, "delete from audit_log where seq = 2"],
    ["missing", 1, "delete from audit_log where seq < 3"],
    ["cut_off", 4, "delete from audit_log where seq > 3"],
    ["unkeyed", 5, "update audit_log set key_id = null where seq = 5"],
  ])("finds %s at entry %i", async (kind, seq, statement) => {
    const room = await withFiveEntries();
    await tamper(room, statement);
    expect(await verify(room)).toMatchObject({ ok: false, problem: { kind, seq } });
  });

  it("still shows a cut after the log has grown past it", async () => {
    const room = await withFiveEntries();
    await tamper(room, "delete from audit_log where seq > 3");
    for (let n = 0; n < 4; n++) await note(room.app.runtime);
    await room.restart();
    expect((await verify(room)).problem.kind).toBe("cut_off");
  });

  it("tells a wrong key from tampering", async () => {
    const room = await withFiveEntries();
    room.env.DUTYROOM_AUDIT_KEY = "another-key-for-tests";
    await room.restart();
    expect((await verify(room)).problem).toMatchObject({ kind: "wrong_key", seq: 1 });
  });

  it("starts from a checkpoint after pruning, and misses what went beyond it", async () => {
    const room = await withFiveEntries();
    await transact(room.app.runtime, (tx) => pruneAudit(tx, 3));
    expect(await verify(room)).toMatchObject({ ok: true, verified: 3 });
    await tamper(room, "delete from audit_log where seq = 4");
    expect((await verify(room)).problem).toMatchObject({ kind: "missing", seq: 4 });
    await tamper(room, `update audit_log set entry = jsonb_set(entry, '{details,through}', '4') where seq = 6`);
    expect((await verify(room)).problem).toMatchObject({ kind: "altered", seq: 6 });
  });

  it("refuses a whole log of unkeyed entries, also with no anchor", async () => {
    const room = await withFiveEntries({ ...keyed, mode: cluster });
    await tamper(room, "delete from audit_log");
    await note(withNoKey(room));
    expect((await verify(room)).problem.kind).toBe("cut_off");
    rmSync(join(room.dataDir, "audit-cluster.anchor"));
    expect((await verify(room)).problem.kind).toBe("unkeyed");
  });
});

describe("the key", () => {
  it("may be missing in a cluster, loudly, and can be set later", async () => {
    const room = await withFiveEntries({ mode: cluster });
    expect(JSON.stringify(room.logs)).toContain("The audit log is unkeyed");
    expect(await verify(room)).toMatchObject({ ok: true, warnings: [expect.stringContaining("is unkeyed")] });

    room.env.DUTYROOM_AUDIT_KEY = KEY;
    await room.restart();
    await expect(note(withNoKey(room))).rejects.toThrow("this process has no key");
    const verdict = await verify(room);
    expect(verdict).toMatchObject({ ok: true, verified: 6 });
    expect(verdict.warnings[0]).toContain("Entries 1 to 5 are unkeyed");
  });

  it("is made in the data folder in embedded mode, and kept", async () => {
    const room = await withFiveEntries({ mode: embedded });
    const file = join(room.dataDir, "audit.key");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await room.restart();
    expect(await verify(room)).toEqual({ ok: true, verified: 5, warnings: [] });
    expect(room.app.runtime.redact(readFileSync(file, "utf8"))).toBe("[redacted]\n");
  });

  it("is waited for when its file has gone, and not made anew", async () => {
    const room = await withFiveEntries({ mode: embedded });
    const file = join(room.dataDir, "audit.key");
    const doctor = async () => (await runProgram(["doctor", "--config", room.writeConfig()], room.env)).stdout;
    await room.app.stop();
    renameSync(file, `${file}.away`);
    expect(await doctor()).toMatch(/✗.*Put the old audit.key/);
    await room.restart();
    await room.restart();
    expect(await room.api("/api/keys", { name: "meanwhile", role: "viewer" })).toHaveProperty("key");
    expect(existsSync(file)).toBe(false);
    expect(JSON.stringify(room.logs)).toContain("goes on unkeyed until it has that key");

    renameSync(`${file}.away`, file);
    await room.restart();
    await room.settle();
    const warnings = [expect.stringContaining("Entries 6 to 7 were written after a restore or a loss of the key")];
    expect(await verify(room)).toEqual({ ok: true, verified: 8, warnings });
  });

  it("is refused when short", async () => {
    const file = join(tempDir(), "config.toml");
    writeFileSync(file, "");
    await expect(loadSettings(file, { DUTYROOM_AUDIT_KEY: "short" })).rejects.toThrow("at least 16");
  });
});

it("`dutyroom audit verify` works with no server, and exits with 1 on damage", async () => {
  const room = await withFiveEntries();
  await tamper(room, "delete from audit_log where seq = 2");
  await room.app.stop();
  const { code, stdout } = await runProgram(["audit", "verify", "--config", room.writeConfig()], room.env);
  expect([code, stdout]).toEqual([1, "✗ Entry 2 is missing.\n"]);
});
