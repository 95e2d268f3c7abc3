import { describe, expect, test } from "vitest";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn } from "../../support/approvals.ts";
import { install, startDutyroom } from "../../support/dutyroom.ts";
import { pagingToml, pass, rotaToml } from "../../support/on-call.ts";
import { startToolRoom } from "../../support/tool-room.ts";

describe("rotas", () => {
  test("the API takes overrides and notes from an operator, not from a viewer, and lists the shifts", async () => {
    const room = await startDutyroom({ toml: rotaToml() });
    const keyFor = async (role) => (await room.api("/api/keys", { name: role, role })).key;
    const [viewer, operator] = [await keyFor("viewer"), await keyFor("operator")];
    const override = { person: "bob", until: new Date(Date.now() + 3_600_000).toISOString() };
    const writeAs = async (key) => [
      (await room.post("/api/rotas/primary/overrides", override, key)).status,
      (await room.post("/api/rotas/primary/notes", { text: "watch db-2" }, key)).status,
    ];
    const removeAs = async (key) => {
      const request = { method: "DELETE", headers: { authorization: `Bearer ${key}` } };
      return (await fetch(`${room.app.url}/api/overrides/1`, request)).status;
    };
    const turns = async () => {
      const { items } = await room.api("/api/rotas/primary/shifts", undefined, viewer);
      return items.slice(0, 3).map(({ person }) => person);
    };

    expect(await writeAs(viewer)).toEqual([403, 403]);
    expect(await writeAs(operator)).toEqual([201, 204]);
    expect(await turns()).toEqual(["bob", "alice", "bob"]);
    expect([await removeAs(viewer), await removeAs(operator)]).toEqual([403, 204]);
    expect(await turns()).toEqual(["alice", "bob", "alice"]);
    await pass(room, "1d");
    await room.heard(({ text }) => text.includes("watch db-2"));
  });

  test("the agent changes a rota only once a person approves", async () => {
    let call: { name: string; args: object };
    const room = await startDutyroom({
      toml: rotaToml(),
      script: ({ lastUserText, toolResults }) =>
        toolResults.length === 0 && lastUserText.endsWith(call.name) ? { toolCalls: [call] } : "Done.",
    });
    const rota = async () => ({
      ...(await room.api("/api/rotas")).items[0],
      swaps: (await room.api("/api/swaps")).items,
    });
    async function approved(name, args, outcome) {
      call = { name, args };
      await room.say(`use ${name}`, { chat: name });
      const request = await room.heard(({ chat, text }) => chat === name && text.includes("/approve"));
      expect(await rota()).not.toMatchObject(outcome);
      await room.say(`/approve ${idIn(request)}`, { chat: name, user: "root" });
      await expect.poll(rota).toMatchObject(outcome);
      await room.settle();
    }
    const until = new Date(Date.now() + 3_600_000).toISOString();
    await approved("oncall_override", { rota: "primary", person: "bob", until }, { person: "bob" });
    await approved("oncall_remove_override", { id: 1 }, { person: "alice" });
    await approved("oncall_handover", { rota: "primary", text: "watch db-2" }, { notes: [{ text: "watch db-2" }] });
    await approved("oncall_away", { until }, { person: "bob" });
    await approved("oncall_cancel_away", { id: 1 }, { person: "alice" });
    await room.ask("/swap alice", { user: "bob" });
    await approved("oncall_answer_swap", { id: 1, answer: "accept" }, { overrides: [{ person: "alice" }] });
    await approved("oncall_swap", { rota: "primary", colleague: "bob" }, { swaps: [{ colleague: "bob" }] });
  });

  test("an override from chat redirects alerts until it is removed", async () => {
    const room = await startDutyroom({ toml: rotaToml() + alertSourceToml(["oncall:primary"]) });
    expect((await room.ask("/oncall")).text).toMatch(/^primary: alice is on call until .* UTC, then bob\.$/);
    expect((await room.ask("/override bobb 2h")).text).toMatch(/Did you mean.*bob/);
    expect((await room.ask("/override vera 2h")).text).toContain("could not acknowledge");
    expect((await room.ask("/override 2h", { user: "bob" })).text).toContain("Override 1: bob");
    await fire(room, alert("DiskFull"));
    expect((await room.heard(({ kind }) => kind === "alert")).chat).toBe("@bob");
    await room.ask("/override remove 1");
    expect((await room.api("/api/rotas")).items).toMatchObject([{ person: "alice", next: "bob", overrides: [] }]);
    expect((await room.ask("/override me 2099-01-01T09:00 2h", { user: "bob" })).text).toContain("Override 2: bob");
    expect(
      (
        await room.post(
          "/api/rotas/primary/overrides",
          { person: "bob", until: "2001-01-01T00:00:00Z" },
          room.env.DUTYROOM_ADMIN_TOKEN,
        )
      ).status,
    ).toBe(400);
  });

  test("the hand-over note comes once, also after a restart or days of downtime", async () => {
    const room = await startDutyroom({ toml: rotaToml('deliver_to = ["hook:team"]') + alertSourceToml(["hook:ops"]) });
    await fire(room, alert("DiskFull"));
    await room.ask("/handover watch db-2");
    await pass(room, "22h");
    await room.ask("/silence 1 4h");
    expect(room.seenIn("team")).toEqual([]);
    await pass(room, "1h");
    await room.restart();
    await room.settle();
    expect(room.seenIn("team")).toMatchObject([
      { text: expect.stringMatching(/alice → bob.*watch db-2.*#1 DiskFull.*#1 is silenced until.*1 opened/s) },
    ]);
    expect(room.seenIn("@bob")).toMatchObject([{ text: expect.stringContaining("is coming") }, { kind: "report" }]);
    await pass(room, "3d");
    expect(room.seenIn("team")).toHaveLength(2);
    expect(room.seenIn("team")[1].text).not.toContain("db-2");
  });

  test("the calendar needs only its link, keeps its UIDs, and shows the config's overrides", async () => {
    const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
    const room = await startDutyroom({
      toml: rotaToml(`overrides = [{ person = "vera", from = "${day}T10:00", until = "${day}T12:00" }]`),
    });
    const [{ calendarUrl }] = (await room.api("/api/rotas")).items;
    expect((await room.ask("/oncall", { chat: "@alice" })).text).toContain(calendarUrl);
    const read = () => fetch(room.app.url + calendarUrl);
    const feed = await (await read()).text();
    expect(feed).toContain(`DTEND:${day.replaceAll("-", "")}T120000Z\r\nSUMMARY:vera on call\\, primary\r\n`);
    room.clock.advance("2d");
    expect((await (await read()).text()).match(/^UID:.*/gm)).toEqual(
      expect.arrayContaining(feed.match(/^UID:.*/gm).slice(2)),
    );
    await room.api("/api/rotas/primary/calendar", {});
    expect((await read()).status).toBe(404);
  });

  test("the agent can see who is on call, and gives the calendar's link only in private", async () => {
    const room = await startToolRoom(rotaToml());
    expect(await room.use("oncall_show")).toContain("alice is on call");
    await room.api("/api/rotas/primary/swaps", { person: "alice", colleague: "bob" });
    expect(await room.use("oncall_plans")).toContain("bob covers for alice");
    const [{ calendarUrl }] = (await room.api("/api/rotas")).items;
    expect(await room.use("oncall_calendar", { rota: "primary" })).toMatch(/^(?!.*\.ics).*direct chat/s);
    await room.ask("use it", { chat: "@alice" });
    expect(room.model.requests.at(-1).toolResults).toEqual([expect.stringContaining(calendarUrl)]);
  });

  test("misspelt rotas, policies and people are config errors", async () => {
    const toml = pagingToml("oncall:primry").replace('"bob"', '"bobb"').replace('= "night"', '= "nigth"');
    const { writeConfig, env } = await install({ toml });
    const { message } = await loadSettings(writeConfig(), env).catch((error) => error);
    for (const meant of ["primary", "bob", "night"])
      expect(message).toMatch(new RegExp(`Did you mean \\W?${meant}\\b`));
  });
});
