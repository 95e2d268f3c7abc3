import { describe, expect, it } from "vitest";
import { changes } from "../../../ops/changes/tables.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { describeInBothModes } from "../../support/stores.ts";

const services = `[services.shop]\nowner = "storefront"\ndependencies = ["db"]\n[services.db]\n`;
const toml = alertSourceToml(["hook:ops", "hook:dev"], "investigate = false") + services;

async function roomWith(names, plan = {}) {
  const room = await startDutyroom({ toml, ...plan });
  for (const name of names) {
    await fire(room, alert(name, { service: "shop" }));
    await room.heard(({ chat, text }) => chat === "ops" && text.includes(name));
  }
  return room;
}

const textsIn = (room, chat, pattern) => room.seenIn(chat).flatMap(({ text }) => (pattern.test(text) ? [text] : []));

describe("acting on an incident from a chat", () => {
  it("takes one of two acknowledgements, shows it elsewhere, and reopens what was resolved while firing", async () => {
    const room = await roomWith(["DiskFull"]);
    expect((await room.ask("/ack", { user: "vera" })).text).toContain("needs the operator role");
    expect((await room.ask("/ack 99999999999")).text).toContain("There is no incident");
    const replies = await Promise.all(["alice", "bob"].map((user) => room.ask("/ack", { user })));
    expect(replies.filter(({ text }) => text.includes("already acknowledged"))).toHaveLength(1);
    expect((await room.ask("/resolve")).text).toMatch(/alice resolved #1.*1 alert is still firing.*reopens/);
    expect((await room.ask("/resolve 1")).text).toContain("already over");
    await room.settle();
    expect(textsIn(room, "dev", /acknowledged #1|resolved #1/)).toHaveLength(2);

    await fire(room, alert("DiskFull", { service: "shop" }));
    await room.settle();
    expect(room.seenIn("ops").filter(({ kind }) => kind === "alert")).toHaveLength(2);
    expect((await room.api("/api/incidents")).items).toMatchObject([{ id: 1, status: "open" }]);
  });

  it("asks which of several, and does not take a note's first word for a number", async () => {
    const room = await roomWith(["DiskFull", "HighCpu"]);
    expect((await room.ask("/ack")).text).toMatch(/Which incident.*#2 HighCpu.*#1 DiskFull/s);
    expect((await room.ask("/note same as #2")).text).toContain("Which incident");
    const shown = await room.ask("/incident 1");
    expect((await room.ask("/note 2 pods restarted", { replyTo: shown.id })).text).toBe("Noted on #1.");
    expect((await room.ask("/note #2 slow", { replyTo: shown.id, user: "vera" })).text).toBe("Noted on #2.");
    expect((await room.ask("/note 1 hello", { chat: "lobby", user: "vera" })).text).toContain(
      "only in one of its chats",
    );
    expect((await room.ask("/note like #2", { replyTo: shown.id })).text).toBe("Noted on #1.");
    expect((await room.ask("#2 /note 1 pod left", { replyTo: shown.id })).text).toBe("Noted on #2.");
    expect((await room.ask("／note ＃２ 已扩容", { replyTo: shown.id })).text).toBe("Noted on #2.");
    expect((await room.ask("#9 /resolve", { replyTo: shown.id })).text).toContain("did not run /resolve");
    expect((await room.ask("#1 /evidence", { chat: "lobby", user: "vera" })).text).toContain("did not run /evidence");
    await room.ask("/resolve 2");
    expect((await room.ask("/note 2 more pods", { replyTo: shown.id })).text).toBe("Noted on #1.");
    expect((await room.ask("/note 500 errors again")).text).toBe("Noted on #1.");
    expect((await room.ask("/note")).text).toContain("Send /note #1");
    expect((await room.ask("/incident")).text).toMatch(/#1 DiskFull.*2 pods restarted.*500 errors again/s);
    expect((await room.ask("/incidents")).text).toMatch(/^- .*#1 DiskFull.*not acknowledged$/);
    expect((await room.ask("/incidents all")).text).toMatch(/#2 HighCpu.*over/);
  });

  it("acts on the incident that was named, however its number is typed, or on none", async () => {
    const room = await roomWith(["DiskFull", "HighCpu", "HighLoad"]);
    const { id: replyTo } = await room.ask("/incident 3");
    const said = async (text) => (await room.ask(text, { replyTo })).text;
    for (const text of ["/ack 1 2", "/resolve 1,2", "/resolve 1已回滚"])
      expect(await said(text)).toContain("Nothing was done");
    expect(await said("/ack １")).toContain("acknowledged #1");
    expect(await said("/ack2")).toContain("acknowledged #2");
    expect(await said("/resolve 1, rolled back")).toContain("resolved #1");
    expect(await said("/resolve 2，已回滚")).toContain("resolved #2");
    expect(await room.api("/api/incidents/3")).toMatchObject({ status: "open" });
  });

  it("tells the assignee, who answers by quoting it", async () => {
    const room = await roomWith(["DiskFull"]);
    expect((await room.ask("/assign bobb")).text).toMatch(/nobody in the config.*bob/);
    expect((await room.ask("/assign me")).text).toBe("alice assigned #1 to alice.");
    await room.ask("/assign 1 @Bob");
    const told = await room.heard(({ chat }) => chat === "@bob");
    expect(told.text).toContain("alice assigned this to you");
    expect((await room.ask("/ack", { chat: "@bob", user: "bob", replyTo: told.id })).text).toContain(
      "bob acknowledged #1",
    );
    expect(room.seenIn("@alice")).toEqual([]);
  });

  it("takes a stale incident in a direct chat without a number, once", async () => {
    const room = await startDutyroom({
      toml: alertSourceToml(["person:alice"], 'investigate = false\nstale_after = "1h"'),
    });
    await fire(room, alert("DiskFull"));
    await room.settle();
    room.clock.advance("2h");
    await room.settle();
    expect((await room.ask("/ack", { chat: "@alice" })).text).toContain("alice acknowledged #1");
    expect((await room.ask("/ack", { chat: "@alice" })).text).toContain("already acknowledged");
    expect((await room.api("/api/incidents/1")).status).toBe("stale");
  });
});

describeInBothModes("a postmortem", (mode) => {
  it("holds the alerts, nearby changes, findings once, notes and response times, without a model", async () => {
    const room = await roomWith(["DiskFull"], { mode, toml: alertSourceToml(["hook:ops", "hook:dev"]) + services });
    const deploy = (service, minutesAgo) => ({
      ...({ source: "ci", identity: `${service}${minutesAgo}`, kind: "deploy", status: "succeeded", service } as const),
      ...{ summary: `${service} ${minutesAgo} minutes before`, at: new Date(Date.now() - minutesAgo * 60_000) },
    });
    await room.app.runtime.db.insert(changes).values([deploy("db", 10), deploy("mail", 10), deploy("shop", 600)]);
    await room.settle();
    room.clock.advance("5m");
    await room.ask("/ack");
    await room.ask("/note freed *all* the logs");
    room.clock.advance("10m");
    await room.ask("/resolve");

    const { items } = await room.api("/api/incidents/1/timeline");
    expect(items.map(({ kind }) => kind).join()).toBe(
      "change,fired,opened,paged,paged,findings,acknowledged,note,resolved",
    );
    const draft = await (await room.get("/api/incidents/1/postmortem")).text();
    expect(draft).toMatch(/Time to acknowledge: 5m.*Time to resolve: 15m.*## Changes.*db 10 minutes before/s);
    expect(draft).toContain(String.raw`(alice) freed \*all\* the logs`);
    expect((await room.ask("/postmortem 1")).text).toMatch(/Postmortem: #1 DiskFull.*Follow-ups/s);
    await room.settle();
    expect(room.seenIn("ops").filter(({ kind }) => kind === "report")).toEqual([]);
  });
});

describe("the agent", () => {
  it("writes the narrative after the draft has gone out, for the chat that asked", async () => {
    const model = gate();
    const script = ({ lastUserText }) => model.opened.then(() => `It began with ${/DiskFull/.exec(lastUserText)}.`);
    const room = await roomWith(["DiskFull"], { script });
    expect((await room.ask("/postmortem 1", { chat: "@alice" })).text).toMatch(/Ended: not yet.*narrative/s);
    model.open();
    await room.settle();
    expect(textsIn(room, "@alice", /It began with DiskFull/)).toHaveLength(1);
    expect(textsIn(room, "ops", /It began/)).toEqual([]);
  });

  it("reads incidents and services, and acts once a person approves", async () => {
    const reads = [
      { name: "incident_list", args: {} },
      { name: "incident_read", args: { id: 1 } },
      { name: "incident_read", args: { id: 7 } },
      { name: "service_lookup", args: { name: "db" } },
    ];
    const reviews = [
      { name: "incident_postmortem", args: { id: 1 } },
      { name: "incident_postmortem", args: { id: 7 } },
      { name: "incident_response_times", args: { by: "severity" } },
      { name: "incident_response_times", args: { to: "2020-01-01T00:00:00Z", from: "2019-01-01T00:00:00Z" } },
    ];
    const acts = [{ name: "incident_act", args: { id: 1, action: "assign", assignee: "bob" } }];
    const script = ({ lastUserText, toolResults }) => {
      const toolCalls = { look: reads, delegate: acts, review: reviews }[lastUserText.split(/\s/).at(-1)];
      return toolCalls && toolResults.length === 0 ? { toolCalls } : toolResults.join("\n") || "Done.";
    };
    const room = await roomWith(["DiskFull"], { script });
    expect((await room.ask("look")).text).toMatch(/#1 DiskFull.*Timeline.*no incident #7.*"dependents":\["shop"\]/s);
    await room.ask("delegate");
    expect((await room.api("/api/incidents/1")).assignee).toBeNull();
    const [{ id }] = (await room.api("/api/approvals")).items;
    await room.ask(`/approve ${id}`, { user: "root" });
    await room.heard(({ chat }) => chat === "@bob");
    const { items } = await room.api("/api/incidents/1/timeline");
    expect(items).toContainEqual(
      expect.objectContaining({
        kind: "approval",
        by: "root",
        text: expect.stringContaining("approved: incident_act"),
      }),
    );
    room.clock.advance("2m");
    await room.ask("/ack 1");
    await room.ask("review");
    expect(room.model.requests.at(-1).toolResults).toEqual([
      expect.stringMatching(/# Postmortem: .*DiskFull.*Time to acknowledge: 2m/s),
      expect.stringContaining("no incident #7"),
      expect.stringMatching(/All: 1 opened; 1 acknowledged, median 2m.*; 0 resolved\ncritical: 1 opened/),
      expect.stringContaining("incidents opened from 2019"),
    ]);
  });
});

describe("the incident API", () => {
  it("filters, pages, lets operators act, and names what is wrong with a request", async () => {
    const room = await roomWith(["DiskFull"]);
    await fire(room, ...["a", "b", "c"].map((instance) => alert("Slow", { instance, severity: "warning" })));
    await room.settle();
    const ids = async (query) => (await room.api(`/api/incidents?${query}`)).items.map(({ id }) => id);
    expect([await ids("severity=warning"), await ids("service=shop")]).toEqual([[2], [1]]);
    const first = await room.api("/api/incidents/2/alerts?limit=2");
    const rest = await room.api(`/api/incidents/2/alerts?limit=2&cursor=${first.next}`);
    expect([...first.items, ...rest.items].map(({ labels }) => labels.instance).sort()).toEqual(["a", "b", "c"]);
    expect((await room.api("/api/services")).items[0]).toMatchObject({ name: "shop", liveIncidents: [1] });

    const { key } = await room.api("/api/keys", { name: "wall", role: "viewer" });
    expect((await room.post("/api/incidents/1/resolve", {}, key)).status).toBe(403);
    room.clock.advance("10m");
    const taken = await room.api("/api/incidents/1/acknowledge", {});
    expect(Math.floor(taken.timeToAcknowledgeSeconds / 60)).toBe(10);
    expect(taken).toMatchObject({ status: "acknowledged", timeToResolveSeconds: null });
    expect(taken).not.toHaveProperty("owes");
    expect((await room.api("/api/incidents/2/resolve", {})).message).toContain("3 alerts are still firing");
    expect(await ids("status=open,acknowledged")).toEqual([1]);
    expect((await room.api("/api/incidents/1/assign", { assignee: "bob" })).assignee).toBe("bob");
    await room.api("/api/incidents/1/notes", { text: "from a script" });
    await room.heard(({ chat, text }) => chat === "dev" && text.includes("from a script"));

    expect((await room.api("/api/incidents/9", undefined, key)).error.code).toBe("no_such_incident");
    expect((await room.api("/api/incidents/1/assign", { assignee: "zed" })).error.code).toBe("no_such_person");
    expect((await room.api("/api/incidents/1/notes", { text: " " })).error.message).toContain("must say something");
    expect((await room.get("/api/incidents/99999999999")).status).toBe(400);
  });
});
