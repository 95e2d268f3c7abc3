// Each test writes pending work into the tables that it had before the one queue, and starts this release on them.
import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import pino from "pino";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { evidence } from "../../../core/checks/tables.ts";
import { migrate, readMigrations } from "../../../core/db/migrate.ts";
import { openStore } from "../../../core/db/open.ts";
import { files } from "../../../core/files/tables.ts";
import { wasScheduled } from "../../../core/jobs/jobs.ts";
import { systemClock } from "../../../core/util/clock.ts";
import { startMattermostEmulator } from "../../channels/mattermost/emulator.ts";
import { alertSourceToml } from "../../support/alerts.ts";
import { restartTool } from "../../support/approvals.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { type Plan, startDutyroom } from "../../support/dutyroom.ts";
import { bareCluster } from "../../support/lived-in.ts";
import { embedded, quickestMode } from "../../support/stores.ts";

const MIGRATIONS_BEFORE = 9;

const sessionId = randomUUID();
const actor = { id: "person:bob", name: "bob", role: "operator" };
const origin = { channel: "hook", chat: "ops", ref: "asked" };
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000);

async function upgrade(tables: Record<string, object[]>, plan: Plan = {}) {
  const store = quickestMode === embedded ? { dataDir: tempDir(), env: {} } : await bareCluster();
  const { db, close } = await openStore({
    ...{ dataDir: store.dataDir, databaseUrl: store.env.DUTYROOM_DATABASE_URL, log: pino({ level: "silent" }) },
    prepare: (db) => migrate(db, readMigrations().slice(0, MIGRATIONS_BEFORE)),
  });
  const sessions = [{ id: sessionId, key: "chat:hook:ops", created_at: new Date(), active_at: new Date() }];
  for (const [name, rows] of Object.entries({ sessions, ...tables })) {
    for (const row of rows) {
      const [table, columns] = [sql.raw(name), sql.raw(`"${Object.keys(row).join('","')}"`)];
      await db.execute(sql`insert into ${table} (${columns})
        select ${columns} from json_populate_record(null::${table}, ${JSON.stringify(row)}::text::json)`);
    }
  }
  await close();
  return startDutyroom({ ...plan, mode: { name: quickestMode.name, prepare: async () => store } });
}

const batch = (reader: string, more: object) => ({
  ...{ reader, session_id: sessionId, purpose: {}, due_at: new Date() },
  request: { checks: [], agent: "sre", actor, origin, deadlineMs: 5000 },
  ...more,
});

it("makes the calls of a batch that was waiting, or whose worker had died", async () => {
  const request = (name: string) => ({
    ...{ agent: "sre", actor, origin, deadlineMs: 5000, proposedBecause: "It is down." },
    checks: [{ tool: "restart", args: { name } }],
  });
  const check_batches = [
    batch("playbooks:remedies", { request: request("waiting") }),
    batch("playbooks:remedies", { request: request("begun"), due_at: inMinutes(5) }),
  ];
  const room = await upgrade({ check_batches }, { toml: restartTool().toml });
  await room.settle();
  const { items } = await room.api("/api/approvals");
  expect(items.map(({ args }) => args.name).sort()).toEqual(["begun", "waiting"]);
});

it("takes a batch's result once, and remembers the keys of batches that had ended", async () => {
  const checks = [{ tool: "restart", args: {}, outcome: { status: "refused", reason: "Not today" } }];
  const room = await upgrade({
    check_batches: [
      batch("playbooks:remedies", { key: "remedy:checked", state: "checked", result: { checks } }),
      batch("playbooks:remedies", { key: "remedy:taken", state: "taken" }),
    ],
  });
  await room.settle();
  expect(room.seenIn("ops")).toMatchObject([{ text: expect.stringMatching(/could not propose.*Not today/) }]);
  for (const key of ["remedy:checked", "remedy:taken"]) expect(await wasScheduled(room.app.runtime.db, key)).toBe(true);
});

it("keeps a recheck until its time", async () => {
  const request = { checks: [{ tool: "host_memory", args: {} }], agent: "sre", actor, deadlineMs: 5000 };
  const recheck = { key: "recheck:1", request, purpose: { incident: 1 }, due_at: inMinutes(5) };
  const room = await upgrade(
    { check_batches: [batch("playbooks:rechecks", recheck)] },
    { toml: alertSourceToml(["hook:ops"]) },
  );
  const calls = () => room.app.runtime.db.select().from(evidence);
  await room.settle();
  expect(await calls()).toEqual([]);
  room.clock.advance("5m");
  await expect.poll(calls).toMatchObject([{ tool: "host_memory" }]);
});

it("runs the tool calls that were queued, and never one that had begun", async () => {
  const tool = restartTool();
  const call = (name: string, more: object) => ({
    ...{ kind: "handover", session_id: sessionId, created_at: new Date(), start_by: inMinutes(5) },
    request: { agent: "sre", actor, origin, tool: "restart", args: { name } },
    ...more,
  });
  const tool_jobs = [
    call("typed", { kind: "typed", line: "restart name=typed" }),
    call("anywhere", {}),
    call("labelled", { run_on: "db" }),
    call("begun", { kind: "typed", state: "running", writing: true, leased_until: inMinutes(-1) }),
  ];
  const toml = `${tool.toml}\n[worker]\nlabels = ["db"]\n[approvals]\nmode = "yolo"`;
  const room = await upgrade({ tool_jobs }, { toml });
  await room.heard(({ text }) => text.includes("unknown"));
  await room.settle();
  expect(tool.runs().sort()).toEqual(["anywhere", "labelled", "typed"]);
});

it("fetches an attachment", async () => {
  const mm = await startMattermostEmulator(systemClock);
  tidyAfterTest(mm.server.stop);
  mm.server.answerNext(/\/files\/f1/, { body: { disk: "full" } });
  const [file_id, attachment] = [randomUUID(), { name: "app.log", handle: "f1" }];
  const room = await upgrade(
    {
      files: [{ id: file_id, name: attachment.name, created_at: new Date() }],
      downloads: [{ file_id, channel: "mm", attachment, session_id: sessionId, origin, due_at: new Date() }],
    },
    { toml: stringify({ channels: { mm: mm.settings } }) },
  );
  await room.settle();
  const [file] = await room.app.runtime.db.select().from(files);
  expect(String(file?.content ?? file?.error)).toBe('{"disk":"full"}');
});

it("answers a /plugin command", async () => {
  const room = await upgrade({
    plugin_requests: [{ action: "browse", args: "", actor, origin, session_id: sessionId }],
  });
  expect((await room.replyTo(origin.ref)).text).toContain("There is no marketplace");
});

function scheduled(state: string, reviewAt: Date) {
  const [id, schedule_id, now] = [randomUUID(), randomUUID(), new Date()];
  const definition = {
    ...{ cron: "0 9 1 1 *", timezone: "UTC", skipDates: [], prompt: "How is it?", agent: "sre", sees: [] },
    ...{ deliverWhen: "always", deliverTo: ["hook:ops"], owner: [] },
  };
  const commission = { id, name: "daily", timezone: "UTC", late: false, period: { to: now }, sessionId };
  const made = { in_config: false, timed_at: now, created_by: "bob", created_at: now };
  const times = { due_at: now, started_at: now, review_at: reviewAt };
  return {
    schedules: [{ id: schedule_id, name: "daily", definition, ...made }],
    schedule_runs: [{ id, schedule_id, state, commission, busy: true, ...times }],
  };
}

it("carries a scheduled run on from its next step", async () => {
  const room = await upgrade(scheduled("starting", new Date()), { script: () => "All is well." });
  await room.heard(({ kind, text }) => kind === "report" && text.includes("All is well."));
});

it("publishes the answer of a scheduled run's errand", async () => {
  const run = scheduled("thinking", inMinutes(5));
  const result = {
    id: run.schedule_runs[0].id,
    sessionId,
    ending: "answered",
    text: { en: "Quiet night.", zh: "无事" },
  };
  const errand_results = [{ run_id: randomUUID(), reader: "schedules:answers", result, ended_at: new Date() }];
  const room = await upgrade({ ...run, errand_results });
  await room.settle();
  expect(room.seenIn("ops")).toMatchObject([{ kind: "report", text: expect.stringContaining("Quiet night.") }]);
});

it("times a scheduled run out when its time is up, and no sooner", async () => {
  const room = await upgrade(scheduled("checking", inMinutes(20)));
  room.clock.advance("15m");
  await room.settle();
  expect(room.seenIn("ops")).toEqual([]);
  room.clock.advance("5m");
  await room.heard(({ text }) => text.includes("did not finish"));
});

it("numbers the mirror's events that had no number yet, after the rest and in the order written", async () => {
  const event = (id: string, seq: number | null) => ({
    ...{ seq, session_id: sessionId, at: new Date() },
    event: { type: "message.in", id, from: origin, actor, text: id },
  });
  const room = await upgrade({ events: [event("c", null), event("a", 1), event("b", 2), event("d", null)] });
  await room.ask("/whoami", { id: "e" });
  const lines = await room.mirror();
  expect(lines.slice(0, 5).map(({ seq, id }) => `${seq}${id}`)).toEqual(["1a", "2b", "3c", "4d", "5e"]);
});

it.each([
  ["mentioned", null, "@alice"],
  ["messaged", 0, "@bob"],
])("carries on an escalation whose first person has been %s", async (_how, account, next) => {
  const [now, about] = [new Date(), { group: "g", audience: "a", agent: "sre", targets: ["hook:ops"] }];
  const times = { joinable_until: now, started_at: now, opened_at: now, paged_at: now, told_at: now };
  const alert = { name: "Down", labels: { alertname: "Down" }, annotations: {}, severity: "critical" };
  const room = await upgrade(
    {
      incidents: [{ title: "Down", severity: "critical", status: "open", policies: ["night"], ...about, ...times }],
      alerts: [
        {
          ...{ incident_id: 1, key: "k", source: "am", name: "Down", severity: "critical", alert, delivery_id: 1 },
          ...{ firing: true, state: "firing", told: "firing", firings: 1, first_severity: "critical" },
          ...{ first_started_at: now, started_at: now, changed_at: now, heard_at: now },
        },
      ],
      escalations: [
        { incident_id: 1, policy: "night", paged_at: now, paged: ["alice"], account, due_at: inMinutes(4) },
      ],
    },
    {
      toml: `${alertSourceToml(["hook:ops"], 'escalation = "night"')}[escalations.night]\nnotify = ["person:alice", "person:bob"]`,
    },
  );
  const pagedDirectly = () => room.receiver.received.flatMap(({ chat }) => (chat.startsWith("@") ? chat : []));
  await room.settle();
  expect(pagedDirectly()).toEqual([]);
  room.clock.advance("4m");
  await expect.poll(pagedDirectly).toEqual([next]);
});
