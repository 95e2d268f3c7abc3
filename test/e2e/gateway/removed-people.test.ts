import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import { type App, startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn, restartTool } from "../../support/approvals.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, usersOf } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

const CAROL = '[people.carol]\nrole = "admin"\naccounts = ["hook:carol"]\n';
const carol = { id: "person:carol", name: "carol", role: "admin" } as const;
const as = (user: string) => ({ user, chat: `@${user}` });

/** `restartWith` starts the server again, with these tables added to its config. */
async function start(first: string, plan = {}) {
  const installation = await install(plan);
  let app: App;
  tidyAfterTest(async () => app?.stop());
  async function restartWith(toml = "") {
    await app?.stop();
    const file = installation.writeConfig();
    appendFileSync(file, `\n${toml}`);
    app = await startApp(await loadSettings(file, installation.env), { role: "all", logTo: { write() {} } });
  }
  await restartWith(first);
  const users = usersOf(installation, () => app.url);
  return {
    ...users,
    restartWith,
    app: () => app,
    roleOf: async (user: string) => /the (\w+) role/.exec((await users.ask("/whoami", as(user))).text)?.[1] ?? "none",
    async link(user: string, to: string) {
      const code = /\/link (\w+)/.exec((await users.ask("/link", as(to))).text)?.[1];
      await users.ask(`/link ${code}`, as(user));
    },
  };
}

describeInBothModes("a person who is deleted from [people]", (mode) => {
  it("gets no older /grant back, on their own account or on one linked to it", async () => {
    const room = await start("", { mode });
    for (const user of ["carol", "phone", "dave"]) await room.ask(`/grant hook:${user} operator`, { user: "root" });
    await room.link("tablet", "carol");
    await room.restartWith(CAROL);
    await room.link("phone", "carol");
    const roles = () => Promise.all(["carol", "phone", "tablet", "dave"].map(room.roleOf));
    expect(await roles()).toEqual(["admin", "admin", "admin", "operator"]);

    await room.restartWith();
    expect(await roles()).toEqual(["none", "none", "none", "operator"]);
    expect(JSON.stringify(await room.api("/api/audit"))).toContain("account.removed");

    await room.ask("/grant hook:carol viewer", { user: "root" });
    await room.restartWith('[people.carol]\nrole = "admin"');
    expect(await room.roleOf("carol")).toBe("viewer");
    expect((await room.api("/api/accounts")).items.map(({ user }) => user)).toEqual(["carol", "dave"]);
  });
});

it("ends their sign-in, and the keys that they made", async () => {
  const room = await start(CAROL);
  const { token } = await room.app().signIns.withProvider("sso", carol, "127.0.0.1");
  const theirs = await room.app().keys.create("script", "admin", carol);
  const derived = await room.api("/api/keys", { name: "derived", role: "viewer" }, theirs.key);
  const other = await room.api("/api/keys", { name: "other", role: "viewer" });
  const statuses = async () => {
    const signedIn = await fetch(`${room.app().url}/api/me`, { headers: { cookie: `dutyroom=${token}` } });
    const keyed = await Promise.all([theirs, derived, other].map(({ key }) => room.get("/api/me", key)));
    return [signedIn, ...keyed].map(({ status }) => status);
  };
  await room.restartWith(CAROL);
  expect(await statuses()).toEqual([200, 200, 200, 200]);
  await room.restartWith();
  expect(await statuses()).toEqual([401, 401, 401, 200]);
});

it("withdraws their requests, and counts their yes no longer", async () => {
  const tool = restartTool();
  const room = await start(CAROL, { toml: `${tool.toml}[approvals]\ntwo_person = true` });
  const asked = idIn(await room.ask("/run restart name=api", { user: "carol" }));
  const endorsed = idIn(await room.ask("/run restart name=web"));
  await room.ask(`/approve ${endorsed}`, { user: "carol" });
  await room.restartWith();
  expect((await room.ask(`/approve ${asked}`)).text).toContain("changed nothing");
  await room.ask(`/approve ${endorsed}`);
  await room.heard(({ text }) => text.includes("no longer an operator"));
  expect(tool.runs()).toEqual([]);
});

it("sends them no more reports, and no more of an incident that they were paged for", async () => {
  const source = (...targets: string[]) => alertSourceToml(targets, "investigate = false");
  const room = await start(CAROL + source("hook:ops", "person:carol"), { script: () => "Fine." });
  await fire(room, alert("DiskFull"));
  await room.heard(({ chat }) => chat === "@carol");
  const schedule = { cron: "0 9 * * *", timezone: "UTC", prompt: "Report" };
  await room.api("/api/schedules", { ...schedule, name: "own", deliverTo: ["hook:@carol"] });
  await room.api("/api/schedules", { ...schedule, name: "shared", deliverTo: ["hook:@carol", "hook:ops"] });

  await room.restartWith(source("hook:ops"));
  expect(await room.api("/api/schedules/own")).toMatchObject({ state: "paused" });
  expect(await room.api("/api/schedules/shared")).toMatchObject({ state: "active", deliverTo: ["hook:ops"] });
  await room.ask("#1 is it the quagga?");
  const sent = (await room.mirror()).filter(({ to }) => to?.chat === "@carol");
  expect(JSON.stringify([sent, room.seenIn("@carol")])).not.toContain("quagga");
  const { sessionId } = await room.api("/api/incidents/1");
  expect((await room.api(`/api/sessions/${sessionId}`)).chats).toMatchObject([{ chat: "ops" }]);
});
