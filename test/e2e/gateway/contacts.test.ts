import { expect, it } from "vitest";
import { contactsOf } from "../../../core/people/contacts.ts";
import { loadSettings } from "../../../src/config.ts";
import { ADMIN_TOKEN, type Dutyroom, install } from "../../support/dutyroom.ts";
import { ALICES_NUMBER, phonesPlan, startWithPhones } from "../../support/phones.ts";

const BOBS_NUMBER = "+15555550142";

async function start(toml = "") {
  const started = await startWithPhones({ incidents: 0, toml });
  const { room, twilio } = started;
  return {
    ...started,
    bob: async (text: string, chat = "@bob") => (await room.ask(text, { user: "bob", chat })).text,
    async lastCode() {
      await room.settle();
      return /\d{6}/.exec(twilio.messages.at(-1)?.body ?? "")?.[0] ?? "no code";
    },
  };
}

async function waysTo({ app: { runtime } }: Dutyroom, name: string) {
  const person = runtime.directory.people.get(name);
  const contacts = person ? await contactsOf(runtime.db, runtime.directory, person) : [];
  return contacts.map(({ way, address }) => `${way} ${address}`);
}

it("pages a contact only once its code has come back, and shows the number to nobody", async () => {
  const { room, twilio, bob, lastCode, expectNowhere } = await start();
  expect(await bob(`/contact add phone:${BOBS_NUMBER}`, "ops")).toContain("direct message");
  expect(await bob(`/contacts add phone:${BOBS_NUMBER}`)).toContain("Did you mean /contact?");
  expect(await bob(`/contact add ${BOBS_NUMBER}`)).toContain("phone (sms, call), push (push)");
  expect(await bob("/contact add phone:5550142")).toContain("country code");
  expect(twilio.messages).toEqual([]);

  expect(await bob("/contact add phone：+1 (555) 555-0142")).toContain("phone:…0142");
  const code = await lastCode();
  expect(twilio.messages).toMatchObject([{ to: BOBS_NUMBER }]);
  expect(await bob("/contact")).toContain("waiting for its code");
  expect(await waysTo(room, "bob")).toEqual([]);
  expect((await room.ask(`/contact verify ${code}`, { chat: "@alice" })).text).toContain("wrong");

  expect(await bob(`/contact verify ${code}`)).toContain("is verified");
  expect(await waysTo(room, "bob")).toEqual([`sms ${BOBS_NUMBER}`, `call ${BOBS_NUMBER}`]);
  expect(await bob("/contact remove 1")).toContain("is removed");
  expect(await bob(`/contact verify ${code}`)).toContain("wrong");
  expect(await waysTo(room, "bob")).toEqual([]);
  expect((await room.ask("/contact remove phone", { chat: "@alice" })).text).toContain("people.alice");
  await expectNowhere("5550142", "555-0142", `verify ${code}`, `${code} is`);
});

it("ends a code after five guesses or ten minutes, sends five an hour, and says why one did not come", async () => {
  const { room, twilio, bob, lastCode, after } = await start();
  const add = () => bob(`/contact add phone:${BOBS_NUMBER}`);
  await add();
  for (let guess = 0; guess < 5; guess++) await bob(`/contact verify 00000${guess}`);
  expect(await bob(`/contact verify ${await lastCode()}`)).toContain("wrong or has expired");
  await add();
  const late = await lastCode();
  await after("10m");
  expect(await bob(`/contact verify ${late}`)).toContain("wrong or has expired");

  twilio.refuseForQuota();
  await add();
  await room.settle();
  expect(await bob("/contact")).toContain("out of quota");
  await add();
  await bob("/contact remove 1");
  await add();
  expect(await add()).toContain("at most 5 codes an hour");
  await after("1h");
  expect(await add()).toContain("on its way");
});

it("keeps contacts through the API for admins, and forgets those of a person who is removed", async () => {
  const { room, lastCode } = await start();
  const path = "/api/people/bob/contacts";
  const { key } = await room.api("/api/keys", { name: "script", role: "operator" });
  expect((await room.get("/api/people/alice/contacts", key)).status).toBe(403);
  expect(await (await room.get("/api/people", key)).text()).not.toContain(ALICES_NUMBER);
  expect((await room.post(path, { contact: `phone:${BOBS_NUMBER}` }, key)).status).toBe(403);

  async function addAndVerify() {
    expect(await room.api(path, { contact: `phone:${BOBS_NUMBER}` })).toMatchObject({ state: "unverified" });
    expect((await room.api(`${path}/verify`, { code: "000000" })).error.code).toBe("wrong_code");
    return room.api(`${path}/verify`, { code: await lastCode() });
  }
  const verified = await addAndVerify();
  expect(verified).toMatchObject({ notifier: "phone", address: BOBS_NUMBER, ways: ["sms", "call"], state: "verified" });
  expect((await room.api(path)).items).toEqual([verified]);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  expect((await fetch(`${room.app.url}${path}/${verified.id}`, { method: "DELETE", headers })).status).toBe(204);
  expect((await room.api(path)).items).toEqual([]);

  await addAndVerify();
  await room.reload((toml) => toml.replace("[people.bob]", "[people.robert]"));
  await room.reload((toml) => toml.replace("[people.robert]", "[people.bob]"));
  expect(await waysTo(room, "bob")).toEqual([]);
  const audited = JSON.stringify(await room.api("/api/audit")).match(/contact\.\w+/g);
  expect(audited?.reverse()).toEqual(Array(2).fill(["contact.added", "contact.verified", "contact.removed"]).flat());
});

it("lets a viewer who is signed in keep their own contacts, and nobody else's", async () => {
  const { room, lastCode } = await start(
    '[oidc.corp]\nissuer = "http://127.0.0.1:9"\nclient_id = "dutyroom"\nclient_secret = "never-asked-for"\nroles = { viewer = ["staff"] }',
  );
  const { token } = await room.app.signIns.withProvider(
    "corp",
    { id: "person:vera", name: "vera", role: "viewer" },
    "",
  );
  const headers = { cookie: `dutyroom=${token}`, "x-dutyroom-console": "1", "content-type": "application/json" };
  const post = async (path: string, body: object) =>
    (await fetch(`${room.app.url}/api/people/${path}`, { method: "POST", headers, body: JSON.stringify(body) })).status;
  expect(await post("bob/contacts", { contact: `phone:${BOBS_NUMBER}` })).toBe(403);
  expect(await post("vera/contacts", { contact: `phone:${BOBS_NUMBER}` })).toBe(202);
  expect(await post("vera/contacts/verify", { code: await lastCode() })).toBe(200);
  expect(await waysTo(room, "vera")).toHaveLength(2);
});

it("refuses a config whose contacts lead nowhere, or whose notifier is named like a channel", async () => {
  const { plan } = await phonesPlan(`
    [people.carol]
    contacts = ["fone:+15555550100", "phone:555 0100"]
    [notifiers.hook]
    type = "ntfy"
    url = "http://127.0.0.1:9"`);
  const { writeConfig, env } = await install(plan);
  const { message } = await loadSettings(writeConfig(), env).catch((error) => error);
  expect(message).toMatch(/3 problems/);
  expect(message).toContain("there is no [notifiers.fone] table");
  expect(message).toContain("country code");
  expect(message).toContain("is also the name of [channels.hook]");
});
