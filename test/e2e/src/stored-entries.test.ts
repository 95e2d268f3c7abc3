import { expect, it } from "vitest";
import { configEntries } from "../../../core/entries/tables.ts";
import { contacts } from "../../../core/people/tables.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { ADMIN_TOKEN, type Dutyroom, type Plan, startDutyroom } from "../../support/dutyroom.ts";
import { auditedIn, configApi, rotaOf } from "../../support/stored-config.ts";
import { describeInBothModes } from "../../support/stores.ts";

const SOURCE = alertSourceToml(["hook:ops"], "investigate = false");
const CAROL = '[people.carol]\nrole = "operator"\naccounts = ["hook:carol"]\n';

async function start({ toml = "", ...plan }: Plan = {}) {
  const room = await startDutyroom({ ...plan, toml: SOURCE + toml });
  return { room, admin: configApi(() => room.app.url) };
}

/** As the console is, signed in as that person. */
async function as(room: Dutyroom, name: string) {
  const { role } = room.app.runtime.directory.people.get(name);
  const { token } = await room.app.signIns.withProvider("sso", { id: `person:${name}`, name, role }, "127.0.0.1");
  return configApi(() => room.app.url, { cookie: `dutyroom=${token}`, "x-dutyroom-console": "1" });
}

const refusal = (status: number, words: string) => ({ status, error: { message: expect.stringContaining(words) } });

async function pageBy(admin: ReturnType<typeof configApi>, ...people: string[]) {
  await admin.save("rotas/web", rotaOf(...people));
  await admin.save("escalations/night", { notify: ["oncall:web"] });
  await admin.save("alert-routes/all", { escalation: "night", deliverTo: ["hook:web"] });
}

describeInBothModes("stored entries", (mode) => {
  it("page someone who was given /grant, with no restart, and again after one", async () => {
    const { room, admin } = await start({ mode });
    const grant = async (words: string) => (await room.ask(`/grant ${words}`, { user: "root" })).text;
    expect(await grant("hook:u7 operator")).toContain("`/grant hook:u7 operator NAME`");
    expect(await grant("hook:u7 operator Root")).toContain("already a person named Root");
    expect(await grant("hook:u7 operator dave")).toContain("`person:dave`");
    await pageBy(admin, "dave");
    await fire(room, alert("DiskFull"));
    await room.heard(({ chat, kind }) => chat === "web" && kind === "alert");
    await room.heard(({ chat, kind }) => chat === "@u7" && kind === "alert");

    await room.restart();
    expect((await room.ask("/ack 1", { user: "u7" })).text).toContain("dave acknowledged #1");
    await grant("hook:u7 none");
    await admin.get("people");
    expect((await room.ask("/whoami", { user: "u7" })).text).toContain("do not have access");
  });

  it("refuse a lost update, and two edits that are only wrong together", async () => {
    const { room, admin } = await start({ mode });
    const { version } = await admin.put("services/db", { labels: { db_role: "main", zoneName: "a" } });
    expect(await admin.put("services/db", {})).toMatchObject(refusal(409, "no version was sent"));
    const rivals = await Promise.all(["a", "b"].map((owner) => admin.put("services/db", { owner }, version)));
    expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await admin.call("DELETE", `services/db?version=${version}`)).toMatchObject(refusal(409, "Read it again"));
    expect((await auditedIn(room, "config.changed"))[0].details).toMatchObject({
      before: { labels: { db_role: "main", zoneName: "a" } },
      after: rivals.find(({ status }) => status === 200).value,
    });

    const dave = await admin.put("people/dave", { accounts: ["hook:dave"] });
    const both = await Promise.all([
      admin.call("DELETE", `people/dave?version=${dave.version}`),
      admin.put("rotas/web", rotaOf("dave")),
    ]);
    expect(both.filter(({ status }) => status < 300)).toHaveLength(1);
    expect((await room.api("/api/config")).problems).toEqual([]);
  });
});

it("checks an entry as a file's is checked, and leaves files and secrets to files", async () => {
  const { room, admin } = await start();
  const wrong: [string, unknown, number, string][] = [
    ["people/alice", {}, 409, room.file],
    ["people/dave", { accounts: ["hook:alice"] }, 400, "also an account of [people.alice]"],
    ["people/dave", { role: null }, 400, "people.dave.role"],
    ["people/__proto__", {}, 400, "Choose another id"],
    ["services/db", { owner: "x".repeat(70_000) }, 400, "at most 65536"],
    ["people/a.b", {}, 400, "Choose another id"],
    ["services/db", { deliverToo: [] }, 400, 'is not a known key. Did you mean "deliverTo"?'],
    ["services/db", { deliverTo: ["hok:db"] }, 400, "services.db.deliverTo[0]: there is no [channels.hok]"],
    ["services/db", { labels: { a: null } }, 400, "TOML cannot hold"],
    ["rotas/web", { timezone: "UTC", feedUrlEnv: "DUTYROOM_ADMIN_TOKEN" }, 400, "only a config file may set"],
    ["rotas/web", { timezone: "UTC", feedUrl: room.receiver.url }, 400, "only a config file may set"],
  ];
  for (const [path, value, status, words] of wrong)
    expect(await admin.put(path, value), path).toMatchObject(refusal(status, words));
  expect(await admin.get("people/alice")).toMatchObject({ readOnly: true, file: room.file, version: null });
  expect(await admin.call("DELETE", "people/alice")).toMatchObject(refusal(409, "read-only"));

  await pageBy(admin, "alice");
  expect(await admin.remove("rotas/web")).toMatchObject(refusal(409, "escalations.night.notify[0]"));
  await expect(room.reload((toml) => `${toml}\n[services.db]\nescalation = "night"`)).rejects.toThrow(
    "A file cannot name a stored entry, such as escalations.night",
  );
  const { components } = await room.api("/openapi.json");
  expect(components.schemas.ServicesValue.properties.deliverTo.type).toBe("array");
});

it("lets a team's operators change what is theirs, and nothing that is not", async () => {
  const { room, admin } = await start();
  const [alice, bob] = [await as(room, "alice"), await as(room, "bob")];
  expect(await alice.put("rotas/web", rotaOf("alice"))).toMatchObject(refusal(403, "admin"));

  await admin.save("rotas/db", rotaOf("bob"));
  await admin.save("escalations/everyones", { notify: ["person:root"] });
  await admin.save("teams/db", { members: ["bob"], rotas: ["db"], services: ["db"] });
  const web = { members: ["alice"], services: ["shop"] };
  await admin.save("teams/web", web);

  await alice.save("rotas/web", rotaOf("alice"));
  await alice.save("escalations/web", { notify: ["oncall:web"] });
  expect((await bob.replace("rotas/web", rotaOf("bob"))).status).toBe(403);
  await alice.save("teams/web", { ...web, members: ["alice", "vera"], rotas: ["web"], escalation: "web" });
  await alice.save("paging-rules/alice", {});
  await alice.save("services/shop", { deliverTo: ["hook:shop"] });

  const beyond: [string, unknown][] = [
    ["people/alice2", { role: "admin" }],
    ["paging-rules/bob", {}],
    ["paging-rules/default", {}],
    ["rotas/db", rotaOf("alice")],
    ["escalations/everyones", { notify: ["person:alice"] }],
    ["teams/db", { members: ["alice"] }],
    ["teams/new", { members: ["alice"] }],
    ["teams/web", { ...web, rotas: ["db"] }],
    ["teams/web", { ...web, services: ["shop", "db"] }],
    ["teams/web", { ...web, escalation: "everyones" }],
    ["services/db", { escalation: "none" }],
    ["services/shop", { labels: { service: "db" }, escalation: "none" }],
    ["alert-routes/quiet", { matchers: ["service=db"], drop: true }],
    ["inhibit-rules/quiet", { source: ["a=b"], target: ["service=db"] }],
  ];
  for (const [path, value] of beyond) expect((await alice.replace(path, value)).status, path).toBe(403);
  expect((await alice.remove("rotas/db")).status).toBe(403);

  const gone = '[rotas.gone]\npeople = ["bob"]\ntimezone = "UTC"\nstart = "2020-01-06"';
  await room.reload((toml) => toml + gone);
  await admin.save("escalations/everyones", { notify: ["oncall:gone", "person:root"] });
  await room.reload((toml) => toml.replace(gone, ""));
  expect(await alice.put("rotas/gone", rotaOf("alice"))).toMatchObject(refusal(403, "Other entries name gone"));
});

it("does not let a member take over alerts by listing the chat that they go to", async () => {
  const { room, admin } = await start({ toml: '[rooms.net]\nchats = ["hook:net", "hook:noc"]\n' });
  const web = { members: ["alice"], services: ["shop"] };
  await admin.save("teams/web", web);
  await admin.save("alert-routes/db", { matchers: ["team=db"], deliverTo: ["hook:dba#alerts", "room:net"] });
  await admin.save("services/wiki", { deliverTo: ["hook:wiki"] });
  await admin.save("services/shop", { deliverTo: ["hook:shop"] });
  await admin.save("escalations/db", { notify: ["person:bob"] });
  const alice = await as(room, "alice");
  for (const chat of ["hook:dba", "hook:dba#alerts", "room:net", "hook:noc", "hook:wiki", "hook:ops", "person:bob"])
    expect(await alice.replace("teams/web", { ...web, chats: [chat] })).toMatchObject(refusal(403, `go to ${chat}`));
  await alice.save("teams/web", { ...web, chats: ["hook:shop", "hook:dba#web", "hook:new"] });
});

it("keeps paging when the files pull the ground from under stored entries, and tells admins once", async () => {
  const { room, admin } = await start({
    toml: `${CAROL}[time_intervals.nights]\ntimezone = "UTC"\nhours = ["00:00-00:01"]\n`,
  });
  await pageBy(admin, "carol", "bob");
  await admin.save("alert-routes/quiet", { severity: ["critical"], drop: true, activeDuring: ["nights"] });
  const unreadable = { section: "services", id: "old", written: { gone: 1 }, version: 1, position: 1, madeBy: "" };
  await room.app.runtime.db.insert(configEntries).values(unreadable);

  await room.restart((toml) => toml.slice(0, toml.indexOf(CAROL)));
  expect(await admin.get("rotas/web")).toMatchObject({ inEffect: "partly", value: { people: ["carol", "bob"] } });
  expect(await admin.get("alert-routes/quiet")).toMatchObject({ inEffect: "not" });
  expect(await admin.get("services/old")).toMatchObject({ inEffect: "not", value: { gone: 1 } });
  await fire(room, alert("DiskFull"));
  await room.heard(({ text }) => text.includes("@bob"));

  expect((await room.reload()).problems).toHaveLength(3);
  await room.settle();
  expect(room.seenIn("@root").map(({ text }) => text)).toEqual([expect.stringMatching(/rotas\.web.*quiet/s)]);
  await room.reload((toml) => toml + CAROL);
  expect(await admin.get("rotas/web")).toMatchObject({ inEffect: "wholly" });
});

it("lets a file take over an id for good", async () => {
  const { room, admin } = await start();
  await admin.save("people/carol", { role: "admin", accounts: ["hook:carol"] });
  expect((await room.reload((toml) => toml + CAROL)).problems).toEqual([expect.stringContaining("the file wins")]);
  expect((await room.ask("/whoami", { user: "carol" })).text).toContain("operator role");
  await room.reload((toml) => toml.replace(CAROL, ""));
  expect((await room.ask("/whoami", { user: "carol" })).text).toContain("do not have access");
  expect((await admin.remove("people/carol")).status).toBe(204);
  expect((await room.api("/api/config")).problems).toEqual([]);
});

it("says nothing of an entry that moved into a file, until the file drops it", async () => {
  const { room, admin } = await start();
  await admin.save("people/dave", { role: "admin", accounts: ["hook:dave"] });
  const moved = await (await room.get("/api/config/export?only=stored")).text();
  const edited = moved.replace("admin", "viewer");
  expect((await room.reload((toml) => toml + moved)).problems).toEqual([]);
  expect((await room.reload((toml) => toml.replace(moved, edited))).problems).toEqual([]);
  await room.settle();
  expect(room.seenIn("@root")).toEqual([]);

  const { problems } = await room.reload((toml) => toml.replace(edited, ""));
  expect(problems).toEqual([expect.stringContaining("people.dave: was replaced")]);
  expect((await room.ask("/whoami", { user: "dave" })).text).toContain("do not have access");
});

it("exports TOML that means the same, and shows contacts only to admins and their owner", async () => {
  const toml = '[notifiers.push]\ntype = "ntfy"\nurl = "http://127.0.0.1:9"\n';
  const { room, admin } = await start({ toml });
  await admin.save("people/dave", { role: "operator", accounts: ["hook:dave"], contacts: ["push:daves-topic"] });
  const verified = { person: "dave", channel: "push", address: "his-other", verifiedAt: new Date() };
  await room.app.runtime.db.insert(contacts).values(verified);
  await pageBy(admin, "dave", "alice");
  await admin.save("alert-routes/after", { matchers: ['path=~"/a\\\\d+"'], groupWindow: "90s" });
  await admin.save("services/db", { owner: 'the "数据库"\n[people.x]', labels: { "app.kubernetes.io/name": "db" } });

  expect((await (await as(room, "alice")).get("people/dave")).value.contacts).toEqual(["push:…"]);
  expect((await (await as(room, "dave")).get("people/dave")).value.contacts).toEqual(["push:daves-topic"]);
  expect(JSON.stringify([await room.api("/api/audit"), room.logs, await room.mirror()])).not.toContain("daves-topic");

  const exported = async (query = "") => (await room.get(`/api/config/export${query}`)).text();
  const [all, stored] = [await exported(), await exported("?only=stored")];
  expect([all, stored].map((text) => text.includes("[people.alice]"))).toEqual([true, false]);
  const before = (await room.app.live.catchUp()).config;
  expect((await room.reload((file) => file + stored)).problems).toEqual([]);
  const { config } = await loadSettings(room.file, room.env);
  for (const section of ["rotas", "escalations", "alert_routes", "services"])
    expect(Object.entries(config[section])).toEqual(Object.entries(before[section]));
  expect(config.people.dave.contacts.map(({ address }) => address)).toEqual(["daves-topic", "his-other"]);
});

it("gives a key that was made for a person their teams and no more than their role, until they are removed", async () => {
  const { room, admin } = await start();
  await admin.save("people/dana", { role: "operator", accounts: ["hook:dana"] });
  await admin.save("teams/web", { members: ["dana"] });
  expect((await room.post("/api/keys", { name: "typo", role: "admin", person: "dan" }, ADMIN_TOKEN)).status).toBe(400);
  const { key } = await room.api("/api/keys", { name: "Dana's", role: "admin", person: "dana" });
  expect(await room.api("/api/me", undefined, key)).toMatchObject({ person: "dana", role: "operator" });
  expect(JSON.stringify(await room.api("/api/me/teams", undefined, key))).toContain("web");
  const contactsOf = async (name) => (await room.get(`/api/people/${name}/contacts`, key)).status;
  expect([await contactsOf("dana"), await contactsOf("alice")]).toEqual([200, 403]);

  await admin.remove("teams/web");
  await admin.remove("people/dana");
  await room.settle();
  await admin.save("people/dana", { role: "operator" });
  expect((await room.get("/api/me", key)).status).toBe(401);
});
