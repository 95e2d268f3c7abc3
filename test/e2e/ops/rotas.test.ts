import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { offDutyAt } from "../../../ops/oncall/duty.ts";
import { rotaStates, versions } from "../../../ops/oncall/tables.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, install, startDutyroom, testClock } from "../../support/dutyroom.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes } from "../../support/stores.ts";
import { serveOnLoopback } from "../../support/tool-room.ts";

const person = (name: string) => `[people.${name}]\nrole = "operator"\naccounts = ["hook:${name}"]\n`;
const WEEKLY = '[rotas.web]\npeople = ["alice", "bob", "carol"]\ntimezone = "UTC"\nstart = "2030-12-02"\n';
const NIGHTS = `[rotas.web]\ntimezone = "UTC"\ndeliver_to = ["hook:team"]
  layers = [{ people = ["alice", "bob"], start = "2031-01-06", hours = "21:00-09:00" }]\n`;

/** It is noon on Wednesday 8 January 2031. In the weekly rota that is in Carol's week, and Alice is next. */
async function start(toml: string, plan = {}) {
  const clock = testClock();
  clock.jump(`${Date.parse("2031-01-08T12:00Z") - Date.now()}ms`);
  const room = await startDutyroom({ clock, toml: person("carol") + person("dave") + toml, ...plan });
  await room.settle();
  const rota = async () => (await room.api("/api/rotas")).items[0];
  return {
    room,
    rota,
    say: async (text: string, user = "alice") => (await room.ask(text, { user })).text,
    told: (name: string, words: string) => room.seenIn(`@${name}`).filter(({ text }) => text.includes(words)),
    async pass(duration: string) {
      clock.advance(duration);
      await room.settle();
    },
    async edit(from: string, to: string) {
      await room.reload((toml) => toml.replace(from, to));
      await room.settle();
    },
    async coming(count = 5) {
      const { items } = await room.api("/api/rotas/web/shifts");
      return items.slice(0, count).map(({ person, from }) => `${person} ${from.slice(5, 13)}`);
    },
    /** The calendar's events that have begun. */
    async past() {
      const text = await (await fetch(room.app.url + (await rota()).calendarUrl)).text();
      const events = [...text.matchAll(/DTSTART:(\w+)\r\nDTEND:\w+\r\nSUMMARY:(\w+)/g)];
      const now = clock.now().toISOString().replace(/[-:]/g, "");
      return events.filter(([, from]) => from <= now).map(([, from, name]) => `${name} ${from.slice(4, 11)}`);
    },
    async leadsTo(target: string) {
      const { db, directory } = room.app.runtime;
      return (await directory.resolve(db, [target], clock.now())).map(({ chat }) => chat).join();
    },
  };
}

describeInBothModes("an edited rota", (mode) => {
  test("takes a fourth person from the next hand-over, and keeps the running shift and last month", async () => {
    const { room, say, edit, coming, past, pass, rota } = await start(WEEKLY, { mode });
    const before = await past();
    expect(before).toEqual(["bob 1209T09", "carol 1216T09", "alice 1223T09", "bob 1230T09", "carol 0106T09"]);
    await edit('"carol"]\ntimezone', '"carol", "dave"]\ntimezone');
    const turns = ["carol 01-06T09", "alice 01-13T09", "bob 01-20T09", "carol 01-27T09", "dave 02-03T09"];
    expect([await past(), await coming()]).toEqual([before, turns]);
    expect(await say("/oncall")).toMatch(/carol is on call.*then alice.*takes effect at 2031-01-13 09:00/s);
    await room.restart();
    expect(await rota()).toMatchObject({ person: "carol", changesAt: "2031-01-13T09:00:00.000Z" });
    await pass("6d");
    await room.restart();
    expect(await rota()).toMatchObject({ person: "alice", changesAt: null });
    expect([await past(), await coming(4)]).toEqual([[...before, "alice 0113T09"], turns.slice(1)]);
  });
});

describe("an edited rota", () => {
  test("forgets an edit that is undone, waits for a stated day, and is not hurried by that day later", async () => {
    const { edit, coming, rota, pass } = await start(WEEKLY);
    const before = await coming();
    await edit('["alice", "bob", "carol"]', '["bob", "carol"]');
    expect(await coming(3)).toEqual(["carol 01-06T09", "bob 01-13T09", "carol 01-20T09"]);
    await edit('["bob", "carol"]', '["alice", "bob", "carol"]');
    expect([await coming(), (await rota()).changesAt]).toEqual([before, null]);
    await edit('["alice", "bob", "carol"]', '["dave", "bob"]\nfrom = "2031-01-15"');
    expect(await coming(4)).toEqual(["carol 01-06T09", "alice 01-13T09", "bob 01-15T09", "dave 01-20T09"]);
    await pass("8d");
    await edit('["dave", "bob"]', '["dave", "alice"]\nhandover = "10:00"');
    expect(await coming(4)).toEqual(["bob 01-15T09", "dave 01-20T09", "dave 01-20T10", "alice 01-27T10"]);
  });

  test("passes to the next person when the one on call leaves the config, and still shows that they were", async () => {
    const { room, past, pass, told, leadsTo } = await start(WEEKLY);
    await room.reload((toml) => toml.replace(person("carol"), "").replace(', "carol"', ""));
    await pass("1m");
    expect([await leadsTo("oncall:web"), told("alice", "carol → alice").length]).toEqual(["@alice", 1]);
    expect((await past()).slice(-2)).toEqual(["carol 0106T09", "alice 0108T12"]);
  });

  test("gives the time back when a stand-in leaves, or an override is taken out of the config", async () => {
    const standIn = 'overrides = [{ person = "bob", from = "2031-01-07T00:00", until = "2031-01-10T00:00" }]';
    const { say, edit, pass, past } = await start(`${WEEKLY}#OVERRIDES`);
    await edit("#OVERRIDES", standIn);
    await pass("1h");
    await say("/override dave 8h");
    await pass("1h");
    await edit(person("dave"), "");
    await pass("1h");
    await edit(standIn, "");
    await pass("1m");
    const turns = ["carol 0106T09", "bob 0108T12", "dave 0108T13", "bob 0108T14", "carol 0108T15"];
    expect((await past()).slice(-5)).toEqual(turns);
  });

  test("keeps whoever an earlier release last announced, if it was edited with the upgrade", async () => {
    const { room, edit, coming } = await start(WEEKLY);
    await room.app.runtime.db.delete(versions);
    expect(await room.app.runtime.db.select().from(rotaStates)).toMatchObject([{ person: "carol" }]);
    await edit('"carol"]\ntimezone', '"carol", "dave"]\ntimezone');
    expect((await coming(1))[0]).toBe("carol 01-06T09");
  });

  test("that was removed starts afresh when another takes its name", async () => {
    const { edit, rota } = await start(`${WEEKLY}#END`);
    await edit(WEEKLY, "");
    await edit("#END", WEEKLY.replace('"alice", "bob", "carol"', '"dave"'));
    expect(await rota()).toMatchObject({ person: "dave", changesAt: null });
  });
});

describe("cover", () => {
  test("somebody away is skipped, the next person is told, and cancelling keeps the past", async () => {
    const { room, say, told, pass, past, coming, leadsTo } = await start(WEEKLY);
    expect([await leadsTo("oncall:web"), await leadsTo("oncall:web/backup")]).toEqual(["@carol", "@alice"]);
    expect(await say("/away until 2031-01-09", "carol")).toMatch(/Absence 1: carol.*alice covers.*2031-01-10 00:00/s);
    await pass("2h");
    expect(told("alice", "carol is away")).toHaveLength(1);
    expect([await leadsTo("oncall:web"), await leadsTo("oncall:web/backup")]).toEqual(["@alice", "@bob"]);
    expect(await say("/override carol 1h")).toContain("carol is away");
    expect(await say("/away")).toContain("Absence 1: carol");
    expect(await say("/away soon")).toContain("Write");
    await say("/away cancel 1", "carol");
    await pass("1m");
    expect((await past()).slice(-3)).toEqual(["carol 0106T09", "alice 0108T12", "carol 0108T14"]);
    expect(told("alice", "need not cover")).toHaveLength(1);

    const away = { person: "alice", from: "2031-01-13T00:00:00Z", until: "2031-01-15T00:00:00Z" };
    const { id } = await room.api("/api/absences", away);
    expect(await coming(3)).toEqual(["carol 01-08T14", "bob 01-13T09", "alice 01-15T00"]);
    const remove = { method: "DELETE", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
    expect((await fetch(`${room.app.url}/api/absences/${id}`, remove)).status).toBe(204);
    expect((await room.api("/api/absences")).items).toEqual([]);
  });

  test("a swap changes nothing until the colleague accepts, and then the one covered is off duty", async () => {
    const { room, say, told, coming, leadsTo } = await start(WEEKLY);
    const before = await coming();
    expect(await say("/swap bob for next", "carol")).toContain("Nothing changes until they accept");
    const { card } = await room.heard(({ chat, card }) => chat === "@bob" && Boolean(card));
    expect(await say("/swap accept 1", "carol")).toContain("Only bob or an admin");
    expect(await coming()).toEqual(before);
    expect(await say(card.actions[0].command, "bob")).toContain("bob accepted");
    expect(await say(card.actions[0].command, "bob")).toContain("not awaiting an answer");
    expect(await coming(3)).toEqual(["bob 01-08T12", "alice 01-13T09", "carol 01-20T09"]);
    expect(await leadsTo("oncall:web/backup")).toBe("@alice");
    const { rotas } = (await loadSettings(room.writeConfig(), room.env)).config;
    expect(await offDutyAt(room.app.runtime.db, rotas, room.clock.now())).toEqual(new Set(["carol"]));

    await say("/swap dave 2031-01-14T18:00 4h");
    await say("/swap decline 2", "dave");
    await room.settle();
    expect([told("carol", "bob accepted").length, told("alice", "dave declined").length]).toEqual([1, 1]);
    const swap = await room.api("/api/rotas/web/swaps", { person: "alice", colleague: "dave" });
    expect((await room.api("/api/swaps")).items).toEqual([swap]);
    await say("/override bob 2031-01-14T18:00 1h");
    const answer = await room.api(`/api/swaps/${swap.id}/answer`, { answer: "accept" });
    expect(answer.error.message).toContain("no longer alice's");
  });

  test("another team's operator cannot send its people away or give their shifts", async () => {
    const { say } = await start(`${WEEKLY}[teams.web]\nmembers = ["alice", "bob", "carol"]\nrotas = ["web"]`);
    expect(await say("/away carol 2d", "dave")).toContain("belongs to team web");
    expect(await say("/away carol 2d", "bob")).toContain("Absence 1");
    expect(await say("/away cancel 1", "dave")).toContain("belongs to team web");
  });

  test("a week of nights has one reminder, also across a restart, and is swapped as one shift", async () => {
    const { room, say, told, pass, coming } = await start(NIGHTS);
    await pass("4d20h");
    expect(told("bob", "is coming")).toEqual([]);
    await pass("2h");
    expect(told("bob", "is coming")).toMatchObject([{ text: expect.stringMatching(/2031-01-13 21:00.*and 4 more/) }]);
    await room.restart();
    for (const duration of ["1h", "1d", "1d"]) await pass(duration);
    expect([told("alice", "is coming").length, told("bob", "is coming").length]).toEqual([1, 1]);
    await say("/swap dave", "bob");
    await say("/swap accept 1", "dave");
    const nights = (await coming(12)).filter((stint) => !stint.startsWith("null"));
    expect(nights).toEqual([...[15, 16, 17, 18, 19].map((day) => `dave 01-${day}T21`), "alice 01-20T21"]);
  });

  test("a gap is shown, warned of once a week, and still leads to somebody", async () => {
    const { room, say, rota, pass, past, leadsTo } = await start(NIGHTS);
    const warnings = () => room.seenIn("team").filter(({ text }) => text.includes("Nobody is on call"));
    expect(room.logs.map(({ msg }) => msg).join()).toContain("[rotas.web] has gaps");
    expect(await say("/oncall")).toMatch(/nobody is on call until 2031-01-08 21:00.*Pages go to alice/s);
    expect(await rota()).toMatchObject({
      person: null,
      next: "alice",
      gaps: expect.arrayContaining([expect.anything()]),
    });
    expect([(await past()).at(-1), await leadsTo("oncall:web")]).toEqual(["Nobody 0108T09", "@alice"]);
    await pass("3d");
    expect(warnings()).toHaveLength(1);
    await pass("5d");
    expect(warnings()).toHaveLength(2);
    for (const user of ["alice", "bob"]) await say("/away 1d", user);
    expect(await leadsTo("oncall:web")).toBe("@root");
  });
});

test("a feed is followed from the next shift on, and its last good copy outlives a failure", async () => {
  const event = (from: string, until: string, ...lines: string[]) =>
    ["BEGIN:VEVENT", `UID:${from}`, `DTSTART:2031${from}0000Z`, `DTEND:2031${until}0000Z`, ...lines, "END:VEVENT"].join(
      "\r\n",
    );
  const calendar = (running: string, next: string) =>
    [
      "\uFEFFBEGIN:VCALENDAR",
      event("0106T09", "0113T09", `SUMMARY:${running}`),
      event("0113T09", "0120T09", "SUMMARY:On call", `ATTENDEE:mailto:${next}`),
      event("0121T09", "0122T09", "SUMMARY:Bobby"),
      "END:VCALENDAR",
    ].join("\r\n");
  let served: string | Buffer = calendar("值班 张三", "B@example.com");
  const url = await serveOnLoopback((_request, response) => response.end(served));
  const { room, rota, coming, pass, told, say, leadsTo } = await start(
    `[rotas.web]\ntimezone = "UTC"\nfeed_url = "${url}/private-0123456789abcdef.ics"
    feed_names = { "张三" = "alice", "b@example.com" = "bob", "c@example.com" = "carol" }`,
  );
  expect(await coming(3)).toEqual(["alice 01-08T12", "bob 01-13T09", "null 01-20T09"]);
  expect([await leadsTo("oncall:web/backup"), told("root", "Bobby").length]).toEqual(["@bob", 1]);

  served = calendar("Dave (on call)", "c@example.com");
  await pass("11m");
  const edited = ["alice 01-08T12", "carol 01-13T09"];
  expect([await coming(2), (await rota()).changesAt]).toEqual([edited, "2031-01-13T09:00:00.000Z"]);
  for (served of [Buffer.alloc(6 * 2 ** 20, "a"), "<html>Sign in</html>"]) await pass("11m");
  await room.restart();
  expect([await coming(2), await say("/oncall")]).toEqual([edited, expect.stringContaining("cannot be read")]);
  expect(told("root", "cannot be read")).toMatchObject([{ text: expect.stringContaining("larger than 5 MB") }]);
  await pass("13d");
  expect(await leadsTo("oncall:web")).toBe("@dave");
  expect(JSON.stringify([room.logs, room.receiver.received, await rota()])).not.toContain("0123456789abcdef");
});

test("a feed that is added to a rota waits for the hand-over", async () => {
  const event = "BEGIN:VEVENT\nUID:1\nDTSTART;VALUE=DATE:20310101\nDURATION:P14D\nSUMMARY:dave\nEND:VEVENT";
  const url = await serveOnLoopback((_request, response) => response.end(`BEGIN:VCALENDAR\n${event}\nEND:VCALENDAR`));
  const { edit, pass, coming, rota } = await start(`${WEEKLY}#FEED`);
  await edit("#FEED", `feed_url = "${url}/rota.ics"`);
  await pass("11m");
  expect(await coming(3)).toEqual(["carol 01-06T09", "dave 01-13T09", "alice 01-15T00"]);
  expect((await rota()).changesAt).toBe("2031-01-13T09:00:00.000Z");
});

describeWith(["postgres", "redis"], "two gateways whose files differ", () => {
  test("both answer by the newer files, and the older one does not undo them", async () => {
    const { room, coming, pass } = await start(WEEKLY, { mode: cluster });
    const file = room.writeConfig();
    writeFileSync(file, readFileSync(file, "utf8").replace('"bob", "carol"]', '"bob", "carol", "dave"]'));
    const options = { role: "gateway", clock: room.clock, logTo: { write() {} } } as const;
    const twin = await startApp(await loadSettings(file, room.env), options);
    tidyAfterTest(() => twin.stop());
    await twin.runtime.background.runAll();
    // A stored edit has every gateway open its features again.
    await room.ask("/grant hook:erin operator erin", { user: "root" });
    await pass("10m");
    expect((await coming()).at(-1)).toBe("dave 02-03T09");
  });
});

test("mistakes in a layer are named, and so is a person whom it never puts on call", async () => {
  const errorOf = async (toml: string) => {
    const { writeConfig, env } = await install({ toml });
    return (await loadSettings(writeConfig(), env).catch((error) => error)).message;
  };
  expect(await errorOf(NIGHTS.replace("21:00-09:00", "9-5"))).toMatch(/layers.*hours.*"21:00-09:00"/);
  expect(await errorOf(NIGHTS.replace('"bob"', '"bobb"'))).toMatch(/layers.*Did you mean/);
  expect(await errorOf('[rotas.web]\ntimezone = "UTC"')).toContain("Give people, layers or feed_url");
  const { room } = await start(NIGHTS.replace('hours = "21:00-09:00"', 'shift = "3d12h", days = ["mon"]'));
  expect(room.logs.map(({ msg }) => msg).join()).toContain("no turn of bob");
});

test("takes time off, cover and swaps in everyday words, and needs no number where only one can be meant", async () => {
  const { say, coming } = await start(WEEKLY);
  expect(await say("/away tomorrow", "carol")).toContain("alice covers 2031-01-09 00:00");
  expect(await say("/away cancel", "bob")).toContain("no absence to cancel");
  expect(await say("/away back", "carol")).toContain("Absence 1 is cancelled");
  expect(await say("/override Bob friday 18:00 2 hours")).toMatch(/bob, 2031-01-10 18:00.* to 2031-01-10 20:00/);
  await say("/override cancel #1");
  await say("/swap with dave");
  expect(await say("/swap accept", "bob")).toContain("/swap accept N");
  await say("/swap accept", "dave");
  expect(await coming(2)).toEqual(["carol 01-06T09", "dave 01-13T09"]);
});
