import { readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { dump } from "../../core/backup/dump.ts";
import { type RestoreOptions, restore } from "../../core/backup/restore.ts";
import { withStore } from "../../core/backup/store.ts";
import { loadSettings, type Settings } from "../../src/config.ts";
import { ALERT_SECRET, alert, alertSourceToml, fire } from "./alerts.ts";
import { idIn } from "./approvals.ts";
import { tempDir } from "./cleanup.ts";
import { type Dutyroom, startDutyroom } from "./dutyroom.ts";
import type { Script } from "./scripted-model/server.ts";
import { echo, recite } from "./scripts.ts";
import { startRedis } from "./servers.ts";
import { freshDatabaseUrl, type Mode } from "./stores.ts";

const NOTES = { path: "notes.md", content: "订单库\\failover\t\u2028'by hand' 🔥\r\n" };

const CALLS = {
  "write the notes": { name: "write_file", args: NOTES },
  "read the notes": { name: "read_file", args: { path: NOTES.path } },
  "restart api": { name: "restart", args: { name: "api" } },
  "restart db": { name: "restart", args: { name: "db" } },
  count: { name: "count", args: {} },
  "check a cluster": { name: "ask_user", args: { question: "Which cluster?", choices: ["east", "west"] } },
  "ask the team": {
    name: "delegate",
    args: { tasks: [{ name: "errors", member: "logs", brief: "Look for errors." }] },
  },
};

const script: Script = (request) => {
  const asked = echo(request);
  if (request.toolResults.length > 0) return request.toolResults.join("\n");
  if (Object.hasOwn(CALLS, asked)) return { toolCalls: [CALLS[asked]] };
  return asked === "what was asked?" ? recite(request) : "Noted";
};

const TOML = `${alertSourceToml(["hook:alerts"], "investigate = false")}
  [change_sources.ci]
  type = "generic"
  secret = "${ALERT_SECRET}"
  [agents.sre]
  members = ["logs"]
  [tools.restart]
  description = "Restart a service"
  command = ["echo", "restarted", "{name}"]
  parameters = { name = {} }`;

type Store = Awaited<ReturnType<Mode["prepare"]>>;

/** A cluster whose database has no tables yet. */
export async function bareCluster(): Promise<Store> {
  const [databaseUrl, redis] = await Promise.all([freshDatabaseUrl(), startRedis()]);
  return { dataDir: tempDir(), env: { DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: redis.url } };
}

export const startOn = (store: Store, { clock, toml = "" }: { clock?: Dutyroom["clock"]; toml?: string } = {}) =>
  startDutyroom({
    mode: { name: store.env.DUTYROOM_DATABASE_URL ? "cluster" : "embedded", prepare: async () => store },
    clock,
    script,
    toml: TOML + toml,
  });

/** A day's work, which leaves rows of most kinds and of every type of column, and an approval that waits. */
export async function liveIn(room: Dutyroom) {
  await room.ask("why is 支付网关 slow?");
  await room.ask("write the notes");
  await room.ask("/remember team: orders-db fails over by hand");
  await room.ask("ask the team", { chat: "team" });
  await room.ask(`/approve ${idIn(await room.ask("restart api", { chat: "fixes" }))}`, { chat: "fixes" });
  await room.settle();
  await room.ask("restart db", { chat: "fixes" });
  await room.ask("/grant hook:dan viewer", { user: "root" });
  await room.ask("/grant hook:u7 operator erin", { user: "root" });
  await room.api("/api/messages", { text: "see this", attachments: [{ name: "df.txt", base64: btoa("disk full") }] });
  await room.post("/changes/ci", { service: "checkout", version: "2" }, ALERT_SECRET);
  await room.api("/api/keys", { name: "dashboard", role: "viewer" });
  await fire(room, alert("DiskFull", { service: "checkout" }));
  await room.heard(({ kind }) => kind === "alert");
  await room.ask("/ack 1", { chat: "alerts" });
  await room.ask("/cause 1 old logs filled the disk", { chat: "alerts" });
  await room.ask('/maintenance 2h service="search" reindexing');
  await room.ask('/schedule add yearly cron="0 9 1 1 *" timezone=Asia/Shanghai playbook=incidents', { user: "root" });
  await room.ask("/schedule run yearly", { user: "root" });
  await room.settle();
  // The report's arrival is noted a few seconds later, and is the last line of the day.
  await expect
    .poll(room.mirror, { interval: 250 })
    .toContainEqual(expect.objectContaining({ change: "delivery.sent" }));
  await room.settle();
}

/** All that `liveIn` left is there and usable, and new work follows it. */
export async function expectToCarryOn(room: Dutyroom, earlierMirror: object[], laterIncidents: object[] = []) {
  const incidents = [...laterIncidents, { status: "acknowledged", alertCount: 1 }];
  expect((await room.api("/api/incidents")).items).toMatchObject(incidents);
  expect((await room.api("/api/schedules")).items).toMatchObject([{ name: "yearly" }]);
  expect((await room.api("/api/keys")).items).toContainEqual(expect.objectContaining({ name: "dashboard" }));
  expect((await room.api(`/api/search?q=${encodeURIComponent("网关")}`)).items[0].snippet).toContain("支付网关");
  expect((await room.api("/api/changes")).items).toMatchObject([{ service: "checkout", version: "2" }]);
  expect(await (await room.get("/api/incidents/1/cause")).text()).toContain("old logs filled the disk");
  expect((await room.api("/api/board")).items).toMatchObject([{ name: "errors", state: "done" }]);
  const [report] = (await room.api("/api/reports")).items;
  const { url } = await room.api(`/api/reports/${report.id}/link`);
  expect(await (await room.get(url)).text()).toContain("DiskFull");
  expect((await room.ask("/silences", { user: "dan" })).text).toContain("reindexing");
  expect((await room.api("/api/approvals?state=approved")).items).toContainEqual(
    expect.objectContaining({ args: { name: "api" } }),
  );
  expect((await room.ask("/memory")).text).toContain("orders-db fails over by hand");
  expect((await room.ask("what was asked?")).text).toContain("why is 支付网关 slow?");
  expect((await room.ask("read the notes")).text).toContain("by hand' 🔥");
  await room.settle();

  const mirror = await room.mirror();
  expect(earlierMirror.length).toBeGreaterThan(20);
  expect(mirror.slice(0, earlierMirror.length)).toMatchObject(earlierMirror);
  expect(mirror.map(({ seq }) => seq)).toEqual(mirror.map((_line, at) => at + 1));
  expect(await room.api("/api/audit/verify")).toMatchObject({ ok: true, warnings: [] });
  expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
}

export async function backUpTo(path: string, settings: Settings) {
  const file = await open(path, "w");
  await withStore(settings, (store) => dump(store, settings.config, file)).finally(() => file.close());
}

export async function restoreFrom(path: string, settings: Settings, options?: RestoreOptions) {
  const file = await open(path);
  return restore(settings, file, options).finally(() => file.close());
}

export function configFor({ dataDir }: Store) {
  const file = join(tempDir(), "config.toml");
  writeFileSync(file, `[server]\ndata_dir = '${dataDir}'`);
  return file;
}

export const settingsOf = (store: Store, env = {}) => loadSettings(configFor(store), { ...store.env, ...env });

/** The lines of a backup. */
export const linesIn = (path: string) => gunzipSync(readFileSync(path)).toString().trimEnd().split("\n");
