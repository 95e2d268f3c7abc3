import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { rowsOf, tablesIn } from "../../../core/db/catalogue.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { keptTables } from "../../support/kept-tables.ts";
import { liveIn, restoreFrom, settingsOf, startOn } from "../../support/lived-in.ts";
import { echo, recite } from "../../support/scripts.ts";
import { embedded, quickestMode } from "../../support/stores.ts";

const query = (room: Dutyroom, statement: string) => rowsOf(room.app.runtime.db, sql.raw(statement));
const column = async (room: Dutyroom, statement: string) => (await query(room, statement)).flatMap(Object.values);
const errorsOf = (room: Dutyroom) => room.logs.filter(({ level }) => level === "error");
const found = async (room: Dutyroom, words: string) => (await room.api(`/api/search?q=${words}`)).items;
const attachments = (name: string) => [{ name, base64: btoa("disk full") }];

const FOR_90_DAYS = ["approvals", "tool_jobs", "team_tasks", "files"];
const FOR_400_DAYS = ["reports", "changes", "silences", "causes"];

async function sweepAfter(room: Dutyroom, duration: string) {
  room.clock.advance(duration);
  await room.app.runtime.background.runNow("retention");
  await room.app.runtime.background.runNow("retention:files");
}

async function sweptTablesWithRows(room: Dutyroom) {
  const kept = keptTables();
  const swept = (await tablesIn(room.app.runtime.db)).filter(({ name }) => !kept.includes(name));
  const probes = swept.map(({ name }) => `select '${name}' where exists (select from ${name})`);
  return (await column(room, probes.join(" union all "))).sort();
}

it("by default keeps what people wrote or decided for ever, and lets raw intake and copies go", async () => {
  const room = await startOn(await quickestMode.prepare());
  await liveIn(room);
  await room.ask("/resolve 1", { chat: "alerts" });
  room.clock.advance("1d");
  await room.ask("/whoami");
  await room.settle();
  const counts = async () => {
    const probes = (await tablesIn(room.app.runtime.db)).map(
      ({ name }) => `select '${name}', count(*)::int from ${name}`,
    );
    return Object.fromEntries((await query(room, probes.join(" union all "))).map(Object.values));
  };
  const days = () => readdirSync(join(room.dataDir, "mirror")).filter((name) => name.endsWith(".ndjson"));
  const [before, [firstDay]] = [await counts(), days()];

  await sweepAfter(room, "3650d");
  const after = await counts();
  const kept = keptTables();
  const shrunk = Object.keys(before).filter((table) => after[table] < before[table] && !kept.includes(table));
  expect(shrunk).toEqual(["alert_deliveries", "received"]);
  expect(days()).not.toContain(firstDay);
});

it("never prunes a page that waits for its chat, or the ended incident that it is for", async () => {
  const room = await startDutyroom({
    toml: `${alertSourceToml(["hook:alerts"], "investigate = false")}
      [retention]\nconversations = "1d"\nincidents = "1d"`,
  });
  await fire(room, alert("DiskFull"));
  await room.settle();
  await room.api("/api/incidents/1/resolve", {});
  await room.settle();
  await query(room, "update outbox set state = 'pending', due_at = now() + interval '99 years' where kind = 'alert'");
  await sweepAfter(room, "30d");
  expect(await column(room, "select state from outbox where kind = 'alert'")).toEqual(["pending"]);
  expect(await column(room, "select id from incidents")).toEqual([1]);
});

it("prunes a day's work as its periods end, and carries on from there", async () => {
  const periods = ["incidents", "reports", "usage", "audit"].map((period) => `${period} = "400d"`);
  const toml = ["", "[retention]", 'conversations = "90d"', ...periods].join("\n");
  const room = await startOn(await embedded.prepare(), { toml });
  await liveIn(room);
  await room.api("/v1/chat/completions", { model: "sre", messages: [{ role: "user", content: "stateless" }] });
  for (const action of ["run", "pause"]) {
    await room.ask(`/schedule ${action} yearly`, { user: "root" });
    await room.settle();
  }
  expect(await column(room, "select state from schedule_runs")).toHaveLength(2);
  await room.ask("/silence 1 1h", { chat: "alerts" });
  await room.ask("/resolve 1", { chat: "alerts" });
  room.clock.advance("3h");
  await room.settle();
  const [folder, whole] = [join(room.dataDir, "mirror"), await room.mirror()];
  const firstDays = readdirSync(folder).filter((name) => name.endsWith(".ndjson"));

  // More than one step's worth.
  await query(room, "insert into received select 'hook', n, now() from generate_series(1, 6000) n");
  await sweepAfter(room, "60d");
  expect(await sweptTablesWithRows(room)).not.toContain("received");
  expect(await sweptTablesWithRows(room)).toEqual(expect.arrayContaining([...FOR_90_DAYS, ...FOR_400_DAYS]));
  expect(await room.mirror()).toEqual(whole);
  await room.ask("two months on");
  await room.settle();

  await sweepAfter(room, "31d");
  expect((await room.ask("what was asked?")).text).toBe("two months on, what was asked?");
  expect(await found(room, "slow")).toEqual([]);
  expect(await found(room, "DiskFull")).toContainEqual(expect.objectContaining({ kind: "incident" }));
  expect(await column(room, "select key from sessions where key like 'chat:api:%'")).toEqual([]);
  const left = await sweptTablesWithRows(room);
  expect([...FOR_90_DAYS, ...FOR_400_DAYS].filter((table) => left.includes(table))).toEqual(FOR_400_DAYS);
  expect(readdirSync(folder).filter((name) => firstDays.includes(name))).toEqual([]);
  const { sessionId } = await room.api("/api/incidents/1");
  const ofIncident = (lines) => lines.filter((line) => line.sessionId === sessionId);
  expect(ofIncident(await room.mirror())).toEqual(ofIncident(whole));

  await room.api("/api/keys", { name: "later", role: "viewer" });
  await room.ask("/whoami", { chat: "last" });
  await room.settle();
  const [lastSeq] = await column(room, "select max(seq)::int from events");
  await sweepAfter(room, "401d");
  expect(await column(room, "select seq::int from events")).toEqual([lastSeq]);
  expect(await column(room, "select state from schedule_runs")).toHaveLength(1);
  expect(await sweptTablesWithRows(room)).toEqual([
    "audit_log",
    "database_sizes",
    "events",
    "schedule_runs",
    "sessions",
  ]);
  expect(await column(room, "select key from sessions")).toEqual(["chat:hook:last"]);

  // As on a gateway that was away for longer than the mirror is kept.
  writeFileSync(join(folder, "2099-01-01.ndjson"), `${JSON.stringify(whole[3])}\n`);
  await room.restart();
  await room.ask("zeppelin");
  await room.settle();
  const written = readFileSync(join(folder, "2099-01-01.ndjson"), "utf8").trim().split("\n").slice(1);
  expect(written.map((line) => JSON.parse(line).seq - lastSeq)).toEqual(written.map((_line, at) => at));
  expect(written.length).toBeGreaterThan(3);
  expect(await found(room, "zeppelin")).not.toEqual([]);
  const stream = (await room.get("/api/events?after=1")).body.pipeThrough(new TextDecoderStream());
  let frames = "";
  for await (const text of stream) {
    frames += text;
    if (frames.includes("zeppelin")) break;
  }
  expect(frames).toContain(`id: ${lastSeq}\n`);
  expect(await room.api("/api/audit/verify")).toMatchObject({
    ok: true,
    warnings: expect.arrayContaining([expect.stringMatching(/were pruned/)]),
  });
  expect(errorsOf(room)).toEqual([]);
});

it("keeps what is open, waiting or cited however old, and what was not delivered for a week after its last try", async () => {
  const model = gate();
  const room = await startDutyroom({
    script: async (request) => (echo(request) === "slow" ? model.opened.then(() => "at last") : recite(request)),
    toml: `${alertSourceToml(["hook:alerts"], 'investigate = false\nstale_after = "999d"')}
      [retention]\nconversations = "1d"\nincidents = "1d"\nusage = "forever"`,
  });
  for (const name of ["Open", "Cited", "Over"]) {
    await fire(room, alert(name));
    await room.settle();
  }
  for (const id of [2, 3]) await room.ask(`/resolve ${id}`, { chat: "alerts" });
  await query(
    room,
    "insert into lessons (name, incident_id, signature, used_at, created_at) values ('l', 2, 's', now(), now())",
  );
  await room.ask("/plan", { chat: "careful" });
  await room.ask("first", { chat: "busy" });
  room.receiver.respond = ({ chat }) => (chat === "gone" ? 400 : 200);
  await room.say("lost", { chat: "gone" });
  await room.settle();
  await room.say("slow", { chat: "busy" });
  const waiting = await room.say("last", { chat: "busy" });
  await room.api("/api/runs", { text: "slow", session: "files" });
  await room.api("/api/runs", { text: "see this", session: "files", attachments: attachments("waiting.txt") });

  await sweepAfter(room, "3d");
  expect(await column(room, "select id from incidents order by 1")).toEqual([1, 2]);
  expect(await column(room, "select distinct incident_id from timeline order by 1")).toEqual([1, 2]);
  expect(await column(room, "select state from outbox where chat = 'gone'")).toEqual(["failed"]);
  expect(await column(room, "select key from sessions where plan_only")).toEqual(["chat:hook:careful"]);
  expect(await column(room, "select name from files")).toEqual(["waiting.txt"]);
  expect((await column(room, "select id from usage")).length).toBeGreaterThan(1);
  model.open();
  await room.heard(
    ({ replyTo, kind, text }) => replyTo === waiting && kind === "answer" && /^first, .*last/.test(text),
  );
  expect(errorsOf(room)).toMatchObject([{ chat: "gone" }]);

  const undelivered = async () => (await room.api("/api/deliveries")).items;
  const [{ id }] = await undelivered();
  await room.api(`/api/deliveries/${id}/retry`, {});
  await room.settle();
  await sweepAfter(room, "6d");
  expect(await undelivered()).toMatchObject([{ id, state: "failed" }]);
  await sweepAfter(room, "25h");
  expect(await undelivered()).toEqual([]);
});

it("backs up a pruned audit log, still finds tampering in it, and prunes no further then", async () => {
  const env = { DUTYROOM_AUDIT_KEY: "an-audit-key-for-tests" };
  const room = await startDutyroom({ env, toml: '[retention]\naudit = "400d"' });
  const addKeys = (...names: string[]) =>
    Promise.all(names.map((name) => room.api("/api/keys", { name, role: "viewer" })));
  await addKeys("a", "b", "c");
  await room.settle();
  room.clock.advance("300d");
  await addKeys("d", "e");
  await room.settle();
  await sweepAfter(room, "101d");
  expect(await room.api("/api/audit/verify")).toMatchObject({ ok: true, verified: 3 });

  const [file, store] = [join(tempDir(), "backup.gz"), await quickestMode.prepare()];
  writeFileSync(file, Buffer.from(await (await room.post("/api/backup", {}, ADMIN_TOKEN)).arrayBuffer()));
  await restoreFrom(file, await settingsOf(store, env));
  const restored = await startDutyroom({ env, mode: { ...quickestMode, prepare: async () => store } });
  expect(await restored.api("/api/audit/verify")).toMatchObject({ ok: true });

  await query(room, `update audit_log set entry = jsonb_set(entry, '{at}', '"2001-01-01T00:00:00Z"') where seq = 4`);
  await sweepAfter(room, "25h");
  expect((await room.api("/api/audit/verify")).problem).toMatchObject({ kind: "altered", seq: 4 });
  expect(JSON.stringify(errorsOf(room))).toContain("does not verify, so all of it is kept");
  await query(room, "delete from audit_log where seq = 4");
  expect((await room.api("/api/audit/verify")).problem).toMatchObject({ kind: "missing", seq: 4 });
});
