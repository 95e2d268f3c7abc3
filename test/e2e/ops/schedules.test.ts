import { once } from "node:events";
import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { transact } from "../../../core/runtime/runtime.ts";
import { parseDuration, systemClock } from "../../../core/util/clock.ts";
import { followConfig } from "../../../ops/schedules/store.ts";
import { loadSettings } from "../../../src/config.ts";
import { startSmartRobotEmulator } from "../../channels/wecom/smart-robot-emulator.ts";
import { idIn, restartTool } from "../../support/approvals.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { freePort } from "../../support/daemon.ts";
import { ADMIN_TOKEN, install, type Plan, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import type { ScriptedRequest } from "../../support/scripted-model/script.ts";
import { describeInBothModes } from "../../support/stores.ts";

const NINE = { cron: "0 9 * * *", timezone: "UTC", prompt: "Summarise the night", deliverTo: ["hook:ops"] };

async function startAt(time: string, plan: Plan = {}) {
  let aheadMs = Date.parse(time) - Date.now();
  const clock = {
    now: () => new Date(Date.now() + aheadMs),
    advance(duration: string) {
      aheadMs += parseDuration(duration) ?? Number.NaN;
    },
  };
  const room = await startDutyroom({ script: () => "All calm.", ...plan, clock });
  await room.settle();
  const jumpTo = (to: string) => {
    aheadMs = Date.parse(to) - Date.now();
  };
  const runs = async (name: string) => (await room.api(`/api/schedules/${name}/runs`)).items.reverse();
  const send = (method: string, path: string, body = {}) =>
    fetch(`${room.app.url}/api/schedules${path}`, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  return {
    room,
    jumpTo,
    runs,
    send,
    create: (name: string, fields = {}) => room.api("/api/schedules", { name, ...NINE, ...fields }),
    states: async (name: string) => (await runs(name)).map(({ state }) => state),
    reports: (chat = "ops") => room.seenIn(chat).filter(({ kind }) => kind === "report"),
    async passTo(to: string) {
      jumpTo(to);
      await room.settle();
    },
  };
}

it("marks a run's cost as an estimate where the model's price is not known", async () => {
  const { room, create, passTo, runs } = await startAt("2027-03-01T08:30:00Z");
  await create("morning");
  await passTo("2027-03-01T09:00:00Z");
  expect(await runs("morning")).toMatchObject([{ costUsd: expect.toSatisfy((usd) => usd > 0), costEstimated: true }]);
  expect((await room.ask("/schedule show morning")).text).toMatch(/\$0\.\d+ \(estimated\)/);
});

const everythingIn = ({ turns }: ScriptedRequest) => turns.map(({ text }) => text).join("\n");

describeInBothModes("a schedule in the config", (mode) => {
  it("runs once across a restart, records its cost, answers replies from its evidence, and outlasts its table", async () => {
    const asked: ScriptedRequest[] = [];
    const { room, passTo, runs, reports, send } = await startAt("2027-03-01T00:30:00Z", {
      mode,
      profile: "prices = { input = 1, output = 10 }",
      toml: `[schedules.morning]\ncron = "0 9 * * *"\ntimezone = "Asia/Shanghai"\nprompt = "Summarise the night"
        deliver_to = ["hook:ops"]\nskip_dates = ["2027-03-02"]`,
      script(request) {
        asked.push(request);
        const usage = { inputTokens: 1000, outputTokens: 100 };
        if (!request.lastUserText.includes("Summarise")) return "Because of the numbers.";
        return request.toolResults.length
          ? { text: "Memory is fine.", usage }
          : { toolCalls: [{ name: "host_memory" }], usage };
      },
    });
    await passTo("2027-03-01T01:00:00Z");
    await room.restart();
    await room.settle();
    expect(reports().map(({ text }) => text)).toEqual([expect.stringContaining("Memory is fine.")]);
    expect((await room.api("/api/schedules")).items).toMatchObject([
      { name: "morning", cron: "0 9 * * *", deliverTo: ["hook:ops"], nextRunAt: "2027-03-03T01:00:00.000Z" },
    ]);
    expect((await send("DELETE", "/morning")).status).toBe(409);

    await room.ask("why?", { replyTo: reports()[0].id });
    expect(everythingIn(asked.at(-1))).toContain("Memory is fine.");
    expect(everythingIn(asked.at(-1))).toContain(asked[1].toolResults[0]);
    await room.ask("something else");
    expect(everythingIn(asked.at(-1))).not.toContain("Memory is fine.");
    expect(await runs("morning")).toMatchObject([
      {
        ...{ dueAt: "2027-03-01T01:00:00.000Z", state: "succeeded", delivery: "sent", late: false, tokens: 2200 },
        ...{ costUsd: expect.closeTo(0.004, 6), costEstimated: false, durationMs: expect.any(Number) },
        output: expect.stringContaining("Memory is fine."),
      },
    ]);
    const spentBy = async (by: string) => (await room.api(`/api/usage?by=${by}&from=2027-03-01`)).items;
    const [morning, alice] = [{ tokens: 2200, usd: expect.closeTo(0.004, 6) }, (await spentBy("person"))[0]];
    expect(await spentBy("schedule")).toMatchObject([{ key: "schedule:morning", ...morning }]);
    expect(await spentBy("agent")).toMatchObject([{ key: "sre", tokens: morning.tokens + alice.tokens }]);
    const byRun = await spentBy("run");
    expect(byRun).toHaveLength(3);
    expect(byRun).toContainEqual(expect.objectContaining(morning));

    const before = asked.length;
    await passTo("2027-03-03T01:00:00Z");
    expect(asked[before].turns).toHaveLength(1);
    expect(everythingIn(asked[before])).not.toContain("Memory is fine.");

    const { config } = await loadSettings(room.writeConfig(), room.env);
    await transact(room.app.runtime, (tx) => followConfig(tx, { ...config, schedules: {} }));
    expect(await room.api("/api/schedules/morning")).toMatchObject({ state: "paused", inConfig: false });
    await transact(room.app.runtime, (tx) => followConfig(tx, config));
    expect(await room.api("/api/schedules/morning")).toMatchObject({ state: "active", inConfig: true });
    expect(await runs("morning")).toHaveLength(2);
  });
});

it("runs once on the nights that the clocks change, and when the machine's clock is set back", async () => {
  const { create, passTo, runs, send } = await startAt("2027-03-14T05:00:00Z");
  const dueTimes = async (name: string) => (await runs(name)).map(({ dueAt, state }) => `${dueAt} ${state}`);
  const timezone = "America/New_York";
  await create("spring", { cron: "30 2 * * *", timezone });
  for (const time of ["06:30", "07:00", "07:30"]) await passTo(`2027-03-14T${time}:00Z`);
  await passTo("2027-03-14T06:00:00Z");
  await send("POST", "/spring/pause");
  await send("POST", "/spring/resume");
  await passTo("2027-03-14T07:00:00Z");
  expect(await dueTimes("spring")).toEqual(["2027-03-14T07:00:00.000Z succeeded"]);

  await send("DELETE", "/spring");
  await passTo("2027-11-07T04:00:00Z");
  await create("autumn", { cron: "30 1 * * *", timezone });
  for (const time of ["05:30", "06:10", "06:30"]) await passTo(`2027-11-07T${time}:00Z`);
  expect(await dueTimes("autumn")).toEqual(["2027-11-07T05:30:00.000Z succeeded"]);
});

it("catches up once after downtime, records the rest as missed, and pauses only the job that cannot be read", async () => {
  const { room, create, passTo, runs, reports, send, states } = await startAt("2027-03-01T08:55:00Z");
  await create("broken");
  await create("morning");
  await create("once", { cron: undefined, at: "2027-03-02T12:00", deliverTo: ["hook:once"] });
  await room.app.runtime.db.execute(
    sql`update schedules set definition = definition || '{"timezone":"Mars/Olympus"}' where name = 'broken'`,
  );
  await passTo("2027-03-04T09:10:00Z");
  expect(await runs("morning")).toMatchObject([
    ...[1, 2, 3].map((day) => ({ dueAt: `2027-03-0${day}T09:00:00.000Z`, state: "missed", delivery: "none" })),
    { dueAt: "2027-03-04T09:00:00.000Z", state: "succeeded", late: true },
  ]);
  expect(reports().map(({ text }) => text)).toEqual([expect.stringMatching(/late/i)]);
  expect(await room.api("/api/schedules/once")).toMatchObject({ state: "finished", lastRun: { delivery: "sent" } });
  expect(room.seenIn("@root").map(({ text }) => text)).toEqual([expect.stringMatching(/paused.*broken.*time zone/s)]);
  expect((await room.ask("/schedule show broken")).text).toContain("paused");

  await send("PATCH", "/morning", { cron: "0 10 * * *" });
  await passTo("2027-03-04T10:00:00Z");
  await passTo("2027-03-05T09:00:00Z");
  expect((await states("morning")).slice(4)).toEqual(["succeeded"]);
});

it("refuses what cannot happen or arrive, and previews what can", async () => {
  const { room, create, send } = await startAt("2027-03-01T08:00:00Z");
  const refusals: [object, string][] = [
    [{ cron: "0 0 30 2 *" }, "never comes"],
    [{ timezone: "Mars/Olympus" }, "time zone"],
    [{ cron: undefined, at: "2020-01-01T09:00" }, "would never run"],
    [{ deliverTo: ["slak:ops"] }, "[channels.slak]"],
    [{ deliverTo: ["origin"] }, "name a target"],
    [{ deliverTo: [] }, "at least one"],
    [{ playbook: "helth" }, 'Did you mean "health"'],
    [{ agent: "nobody" }, "no agent"],
    [{ sees: ["nothing"] }, "no schedule"],
  ];
  for (const [fields, reason] of refusals) {
    const response = await send("POST", "", { name: "bad", ...NINE, ...fields });
    expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(reason)]);
  }
  expect(await create("good")).toMatchObject({ ...NINE, nextRunAt: "2027-03-01T09:00:00.000Z" });
  expect((await create("good")).error.code).toBe("schedule_exists");
  const { nextRuns } = await room.api("/api/schedules/preview", { cron: "0 9 * * FRI", timezone: "Asia/Shanghai" });
  expect(nextRuns).toHaveLength(3);
  expect(nextRuns[0]).toEqual({
    at: "2027-03-05T01:00:00.000Z",
    en: expect.stringMatching(/^Friday,? 5 March 2027 at 09:00$/),
    zh: "2027年3月5日星期五 09:00",
  });

  const toml = '[schedules.a]\nevery = "1h"\nplaybook = "helth"\nsees = ["b"]\ndeliver_to = ["room:x"]';
  const { writeConfig, env } = await install({ toml });
  await expect(loadSettings(writeConfig(), env)).rejects.toThrow(/room:x.*schedules\.b.*helth/s);
});

it("is drafted by the agent, and runs in the asking thread once an operator has confirmed it", async () => {
  const draft = { name: "disks", cron: "0 9 * * 1-5", timezone: "Asia/Shanghai", prompt: "Check the disks" };
  const { room, passTo, reports } = await startAt("2027-03-05T00:00:00Z", {
    script({ lastUserText, toolResults }) {
      if (lastUserText.includes("Check the disks")) return "Disks are fine.";
      const args = lastUserText.includes("elsewhere") ? { ...draft, deliverTo: ["hook:elsewhere"] } : draft;
      return toolResults[0] ?? { toolCalls: [{ name: "schedule_propose", args }] };
    },
  });
  expect((await room.ask("send it elsewhere")).text).toContain("deliverTo");
  expect((await room.ask("check disks", { chat: "@vera", user: "vera" })).text).toContain("in a chat that has one");
  const here = { chat: "dba", thread: "t1" };
  await room.say("check disks each weekday at nine", { ...here, user: "vera" });
  const { text, card } = await room.heard((body) => body.card?.title.includes("disks"));
  expect(text).toMatch(/hook:dba#t1.*Friday,? 5 March 2027 at 09:00.*Monday,? 8 March.*Tuesday,? 9 March/s);
  const confirm = card.actions[0].command;
  expect((await room.ask(confirm, { ...here, user: "vera" })).text).toContain("needs the operator role");
  expect((await room.ask(confirm, { chat: "ops" })).text).toContain("No such schedule");
  expect((await room.api("/api/schedules")).items).toEqual([]);
  expect((await room.ask(confirm, { chat: "dba" })).text).toContain("is scheduled");
  expect((await room.ask(confirm, here)).text).toContain("decided already");

  await room.ask("/schedule", { chat: "last-active" });
  await passTo("2027-03-05T01:00:00Z");
  expect(room.receiver.received.filter(({ kind }) => kind === "report")).toMatchObject([here]);
  expect(reports("dba")[0].text).toContain("Disks are fine.");
});

it("is managed by /schedule", async () => {
  const { room, passTo, reports } = await startAt("2027-03-01T08:00:00Z");
  const reply = async (text: string, user = "alice") => (await room.ask(`/schedule ${text}`.trim(), { user })).text;
  expect(await reply("")).toContain("Nothing is scheduled");
  expect(await reply("add x every=1h Look", "vera")).toContain("operator");
  expect(await reply('add x cron="0 0 30 2 *" Look')).toContain("never comes");
  expect(await reply("add 巡检 every=1h Look around")).toMatch(/is scheduled.*hook:ops.*3\. Monday/s);
  expect(await reply('edit 巡检 cron="0 9 * * *"')).toMatch(/Look around.*3 March 2027 at 09:00/s);
  await reply("pause 巡检");
  await passTo("2027-03-02T10:00:00Z");
  await reply("run 巡检");
  await room.settle();
  expect(await reply("", "vera")).toMatch(/paused \(by alice\).*ran, delivered/);
  expect(await reply("resume 巡检")).toMatch(/1\. Wednesday,? 3 March/);
  expect(await reply("show 巡检")).toMatch(/Last runs.*ran, delivered.*estimated/s);
  await reply("delete 巡检");
  await passTo("2027-03-03T09:00:00Z");
  expect(reports()).toHaveLength(1);
  const { rows } = await room.app.runtime.db.execute(sql`select count(*)::int from schedule_runs`);
  expect(rows).toEqual([{ count: 0 }]);
});

it("keeps one that is made in a direct chat from everybody else, until it is given another target", async () => {
  const { room, passTo, reports } = await startAt("2027-03-01T08:00:00Z", {
    script: ({ lastUserText, toolResults }) =>
      lastUserText.includes("list") ? (toolResults[0] ?? { toolCalls: [{ name: "schedule_list" }] }) : "Not yet.",
  });
  const reply = async (text: string, user: string, chat = `@${user}`) => (await room.ask(text, { user, chat })).text;
  await reply('/schedule add offer cron="0 9 * * *" Has my offer come?', "alice");
  await passTo("2027-03-01T09:00:00Z");
  expect(reports("@alice")).toHaveLength(1);
  for (const user of ["alice", "root"]) expect(await reply("/schedule", user)).toContain("offer");
  expect(await reply("list them", "alice")).toContain("offer");
  for (const text of ["/schedule", "list them"]) expect(await reply(text, "root", "ops")).not.toContain("offer");
  for (const verb of ["show offer", "edit offer to=origin", "add copy every=1h sees=offer Repeat it"]) {
    expect(await reply(`/schedule ${verb}`, "bob")).toContain('no schedule "offer"');
  }

  const { key } = await room.api("/api/keys", { name: "script", role: "operator" });
  const [report] = (await room.api("/api/reports")).items;
  for (const list of ["schedules", "reports"]) expect((await room.api(`/api/${list}`, null, key)).items).toEqual([]);
  for (const path of ["schedules/offer", "schedules/offer/runs", `reports/${report.id}/link`]) {
    expect((await room.get(`/api/${path}`, key)).status).toBe(404);
  }
  await reply("/schedule edit offer to=origin,hook:ops sees=previous", "alice");
  expect(await room.api("/api/schedules/offer", null, key)).toMatchObject({ name: "offer", lastRun: null });
  expect((await room.api("/api/schedules/offer/runs", null, key)).items).toEqual([]);
  expect((await room.api("/api/schedules/offer/runs")).items).toMatchObject([
    { output: expect.stringContaining("Not yet.") },
  ]);
  await passTo("2027-03-02T09:00:00Z");
  expect(room.model.requests.at(-1).lastUserText).toContain("There is no earlier report");
  expect((await room.api("/api/schedules/offer/runs", null, key)).items).toHaveLength(1);
});

it("knows which report is quoted on WeCom, which gives a quote's words alone", async () => {
  const wecom = await startSmartRobotEmulator(systemClock);
  tidyAfterTest(wecom.server.stop);
  const seen = ["Disks are filling.", "Queues are long."];
  const room = await startDutyroom({
    toml: stringify({ channels: { wecom: { ...wecom.settings, default_role: "viewer" } } }),
    script: ({ turns }) => (turns.length === 1 && seen.shift()) || `About ${turns[1]?.text}`,
  });
  const [[group], [user]] = [wecom.groups, wecom.users];
  await room.api("/api/schedules", {
    ...NINE,
    name: "watch",
    cron: undefined,
    every: "1d",
    deliverTo: [`wecom:${group}`],
  });
  for (const count of [1, 2]) {
    await room.api("/api/schedules/watch/run", {});
    await expect.poll(() => wecom.posts).toHaveLength(count);
  }
  const words = (content: string) => ({ msgtype: "text", text: { content } });
  wecom.write(group, user, { ...words("@值班室 why?"), quote: words(wecom.posts[0].text) });
  await expect.poll(() => wecom.posts.at(-1)?.text).toBe("About Disks are filling.");
});

it("keeps a refused delivery apart from its run, tells the owner, and sends it again without the agent", async () => {
  let calls = 0;
  const { room, create, passTo, runs, reports } = await startAt("2027-03-01T08:00:00Z", {
    script: () => `Report ${++calls}.`,
  });
  room.receiver.respond = ({ chat }) => (chat === "gone" ? 404 : 200);
  await create("morning", { deliverTo: ["hook:ops", "hook:gone"], owner: "person:bob" });
  await passTo("2027-03-01T09:00:00Z");
  await passTo("2027-03-01T09:05:00Z");
  await passTo("2027-03-01T09:20:00Z");
  const [run] = await runs("morning");
  expect(run).toMatchObject({
    state: "succeeded",
    delivery: "failed",
    deliveries: [{ state: "sent" }, { state: "failed" }],
  });
  expect(room.seenIn("@bob").map(({ text }) => text)).toEqual([
    expect.stringMatching(/not been delivered.*hook:gone/s),
  ]);

  room.receiver.respond = () => 200;
  await room.api(`/api/deliveries/${run.deliveries[1].id}/retry`, {});
  await room.settle();
  expect([(await runs("morning"))[0].delivery, calls, reports().length]).toEqual(["sent", 1, 1]);
});

it("never overlaps itself, cancels the model's call at its timeout, and pauses after three failures", async () => {
  const called = gate();
  const asked: ScriptedRequest[] = [];
  const { room, create, jumpTo, passTo, states, send, reports } = await startAt("2027-03-01T08:50:01Z", {
    async script(request) {
      if (asked.push(request) > 1) return { status: 400, error: "The model has been retired" };
      called.open();
      await once(request.signal, "abort");
      return "Too late.";
    },
  });
  await create("watch", { cron: "*/10 * * * *", timeout: "15m", owner: "person:bob" });
  jumpTo("2027-03-01T09:00:00Z");
  await room.app.runtime.background.runAll();
  await called.opened;
  expect((await send("POST", "/watch/run")).status).toBe(409);
  jumpTo("2027-03-01T09:10:00Z");
  await room.app.runtime.background.runAll();
  expect(await states("watch")).toEqual(["thinking", "skipped"]);
  await passTo("2027-03-01T09:16:00Z");
  await expect.poll(() => asked[0].signal.aborted).toBe(true);

  for (const minute of [20, 30, 40, 50]) await passTo(`2027-03-01T09:${minute}:00Z`);
  expect(await states("watch")).toEqual(["timed_out", "skipped", "failed", "failed"]);
  expect(reports().map(({ text }) => /timeout of 15m|retired/.exec(text)?.[0])).toEqual([
    "timeout of 15m",
    "retired",
    "retired",
  ]);
  expect(room.seenIn("@bob").map(({ text }) => text)).toEqual([expect.stringContaining("after 3 failures")]);
  expect(await room.api("/api/schedules/watch")).toMatchObject({ state: "paused", nextRunAt: null });
});

it("says nothing on a quiet day, unless it could not look, and shows one job another's report", async () => {
  const briefs: string[] = [];
  let answer = "PR 412 is open.";
  let isBlind = false;
  const { create, passTo, states, reports } = await startAt("2027-03-01T08:00:00Z", {
    toml: '[tools.pull]\ndescription = "Shows the pull request"\ncommand = ["false"]\neffect = "read"',
    script({ lastUserText, toolResults }) {
      briefs.push(lastUserText);
      return isBlind && toolResults.length === 0 ? { toolCalls: [{ name: "pull" }] } : answer;
    },
  });
  await create("pr", { deliverWhen: "changed" });
  await create("digest", { cron: "0 9 1 4 *", sees: ["pr"], deliverTo: ["hook:digest"] });
  await passTo("2027-03-01T09:00:00Z");
  await passTo("2027-03-02T09:00:00Z");
  answer = "NOTHING_TO_REPORT";
  await passTo("2027-03-03T09:00:00Z");
  expect(briefs[2]).toMatch(/last report of this job.*PR 412 is open.*NOTHING_TO_REPORT/s);
  isBlind = true;
  for (const day of [4, 5]) await passTo(`2027-03-0${day}T09:00:00Z`);
  // A mark amid other words is no verdict, in any script.
  [isBlind, answer] = [false, "已合并，所以不是 NOTHING_TO_REPORT"];
  await passTo("2027-03-06T09:00:00Z");
  expect(await states("pr")).toEqual(["succeeded", "quiet", "quiet", "succeeded", "succeeded", "succeeded"]);
  expect(reports().map(({ text }) => /open|Could not check|已合并|NOTHING/.exec(text)?.[0])).toEqual([
    ...["open", "Could not check", "Could not check", "已合并"],
  ]);
  expect(reports()[0].text).toContain("PR 412 is open.\n\nNothing was checked for this.");

  await passTo("2027-04-01T09:00:00Z");
  expect(briefs.find((brief) => brief.includes('job "digest"'))).toContain("已合并");
});

it("is not quiet about bad news beside the mark, a source that it missed, or a change that it proposed", async () => {
  const [restart, logs] = [restartTool(), tempDir()];
  const [log, writtenAt] = [join(logs, "api.log"), new Date("2027-03-02T08:59:00Z")];
  writeFileSync(log, `${writtenAt.toISOString()} ERROR lost\n`);
  utimesSync(log, writtenAt, writtenAt);
  let [answer, call] = ["**Disks**\nNOTHING_TO_REPORT\n\n**Database**\nReplication is down.", ""];
  const { room, create, passTo, states, reports } = await startAt("2027-03-01T08:00:00Z", {
    toml: `${restart.toml}[sources.here]\ntype = "log_files"\npaths = ['${logs}/*.log']
      [sources.gone]\ntype = "loki"\nurl = "http://127.0.0.1:${await freePort()}"`,
    script: ({ toolResults }) => (call && toolResults.length === 0 ? { toolCalls: [{ name: call }] } : answer),
  });
  await create("watch", { deliverWhen: "wrong" });
  await passTo("2027-03-01T09:00:00Z");
  [answer, call] = ["NOTHING_TO_REPORT", "log_search"];
  await passTo("2027-03-02T09:00:00Z");
  call = "restart";
  await passTo("2027-03-03T09:00:00Z");
  expect(await states("watch")).toEqual(["succeeded", "succeeded", "succeeded"]);
  expect(reports()[0].text).toMatch(/\*\*Disks\*\*\s+\*\*Database\*\*\s+Replication is down/);
  expect(reports()[1].text).toMatch(/Partial.*gone/);
  await room.say(`/approve ${idIn(await room.heard(({ kind, chat }) => kind === "approval" && chat === "ops"))}`);
  await expect.poll(restart.runs).toEqual(["db"]);
});

it("does not take up again a fault that a quiet day has cleared", async () => {
  const log = join(tempDir(), "api.log");
  const lines = ["01T08:00:00Z INFO up", "01T08:59:00Z ERROR lost", "02T08:59:00Z INFO up"];
  writeFileSync(log, lines.map((line) => `2027-03-${line}\n`).join(""));
  utimesSync(log, new Date("2027-03-03"), new Date("2027-03-03"));
  const { create, passTo, states } = await startAt("2027-03-01T08:00:00Z", {
    toml: `[sources.logs]\ntype = "log_files"\npaths = ['${log}']\n[agents.sre]\ntools = ["log_*"]`,
  });
  await create("watch", { prompt: undefined, playbook: "health", deliverWhen: "wrong" });
  for (const day of [1, 2, 3]) await passTo(`2027-03-0${day}T09:00:00Z`);
  expect(await states("watch")).toEqual(["succeeded", "quiet", "quiet"]);
});

it("delivers a built-in report past a stalled model and a spent budget, and asks none on a quiet day", async () => {
  const called = gate();
  let calls = 0;
  const { room, create, jumpTo, passTo, reports, runs, states, send } = await startAt("2027-03-01T08:00:00Z", {
    // Without the host's tools, since this machine's own disk may be full.
    toml: '[limits]\nperson_daily_tokens = 10000\n[agents.sre]\ntools = ["incident_*"]',
    async script({ signal }) {
      if (++calls > 1) return { text: "A calm month.", usage: { inputTokens: 10_000, outputTokens: 5 } };
      called.open();
      await once(signal, "abort");
      return "Too late.";
    },
  });
  await create("summary", { prompt: undefined, playbook: "incidents" });
  const onlyNews = { prompt: undefined, deliverWhen: "wrong_or_changed", deliverTo: ["hook:alarm"] };
  for (const playbook of ["incidents", "health"]) await create(playbook, { ...onlyNews, playbook });
  jumpTo("2027-03-01T09:00:00Z");
  await called.opened;
  for (const name of ["incidents", "health"]) await expect.poll(() => states(name)).toEqual(["quiet"]);
  await passTo("2027-03-01T09:01:30Z");
  for (const _ of ["within the budget", "beyond it"]) {
    await send("POST", "/summary/run");
    await room.settle();
  }
  expect(reports().map(({ text }) => text)).toEqual([
    expect.stringContaining("No model was used: it did not answer in time."),
    expect.stringContaining("A calm month."),
    expect.stringContaining("No model was used: today's budget is spent"),
  ]);
  expect(await runs("summary")).toMatchObject(Array(3).fill({ state: "succeeded", delivery: "sent" }));
  expect([calls, reports("alarm")]).toEqual([2, []]);
});

it("says in the verdict that a playbook's checks which need an alert were left out", async () => {
  const folder = tempDir();
  const checks = [{ tool: "host_memory" }, { tool: "host_disk", args: { path: "{labels.mountpoint}" } }];
  writeFileSync(join(folder, "ours.toml"), stringify({ checks }));
  const { room, passTo, reports } = await startAt("2027-03-01T08:00:00Z", {
    toml: stringify({ playbooks: { folders: [folder] } }),
  });
  await room.ask('/schedule add ours cron="0 9 * * *" timezone=UTC playbook=ours');
  await passTo("2027-03-01T09:00:00Z");
  expect(reports()[0].text).toContain("Checks left out, as they need an alert: 1.");
});
