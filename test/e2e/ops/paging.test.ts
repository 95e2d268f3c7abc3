import { describe, expect, test } from "vitest";
import { Client } from "../../../src/client/client.ts";
import { loadSettings } from "../../../src/config.ts";
import { examinePaging } from "../../../src/doctor/paging.ts";
import { startDingtalkEmulator } from "../../channels/dingtalk/emulator.ts";
import { startFeishuEmulator } from "../../channels/feishu/emulator.ts";
import { alert, alertSourceToml, fire, policiesToml, startWatch, timelineOf } from "../../support/alerts.ts";
import { ADMIN_TOKEN, testClock } from "../../support/dutyroom.ts";
import { NUMBERS, startPhones } from "../../support/paging.ts";
import { startWithPlatforms } from "../../support/platforms.ts";
import { describeInBothModes } from "../../support/stores.ts";

const ROTA = `[rotas.web]\npeople = ["alice", "bob"]\ntimezone = "UTC"\nstart = "2099-01-05"\n`;
const NIGHT = '[escalations.night]\nnotify = ["oncall:web"]\n';
const warning = (name) => alert(name, { severity: "warning" });

async function startPaging(toml = NIGHT, { sourceKeys = 'escalation = "night"', ...rest } = {}) {
  const { twilio, plan } = await startPhones();
  const watch = await startWatch({ ...plan, ...rest, sourceKeys, toml: plan.toml + ROTA + toml });
  const { room } = watch;
  let read = 0;
  return {
    ...watch,
    twilio,
    /** What escalation has done since the last call, after this much time. */
    async stepsAfter(duration = "0s") {
      await watch.after(duration);
      await room.settle();
      const steps = (await timelineOf(room)).flatMap((line) => /^escalated: (.*)/.exec(line)?.[1] ?? []);
      const unread = steps.slice(read);
      read = steps.length;
      return unread.map((step) => step.replace(" (not delivered)", ""));
    },
  };
}

/** A clock that shows this time of a Monday, in UTC. */
function mondayAt(time) {
  const clock = testClock();
  clock.advance(`${Date.parse(`2098-01-06T${time}Z`) - Date.now()}ms`);
  return clock;
}

describeInBothModes("a critical page", (mode) => {
  test("goes to chat at once, climbs to an SMS and a call, and is acknowledged by a key", async () => {
    const { room, twilio, firing, stepsAfter } = await startPaging(NIGHT, { mode });
    await firing(alert("DiskFull", { service: "db" }));
    expect(await stepsAfter()).toEqual(["mentioned alice", "messaged alice on hook"]);
    expect(room.seenIn("@alice")).toMatchObject([
      { kind: "alert", card: { actions: [{ command: "/ack 1" }, {}, {}] } },
    ]);
    expect(await stepsAfter("50s")).toEqual([]);
    expect(await stepsAfter("10s")).toEqual(["texted alice on phone"]);
    await twilio.messages[0].deliver();
    expect(await stepsAfter("2m")).toEqual(["called alice on phone"]);
    expect(twilio.calls).toMatchObject([{ to: NUMBERS.alice, said: expect.stringMatching(/CRITICAL.*DiskFull.*db/) }]);

    await twilio.calls[0].answer("1");
    expect(await stepsAfter("30m")).toEqual([]);
    expect(await room.api("/api/incidents/1")).toMatchObject({ status: "acknowledged", acknowledgedBy: "alice" });
    expect([twilio.messages.length, twilio.calls.length]).toEqual([1, 1]);
  });
});

describe("a person's ladder", () => {
  test("passes on at once from each way that fails, and then to the next person", async () => {
    const { room, twilio, firing, stepsAfter } = await startPaging();
    room.receiver.respond = ({ chat }) => (chat === "@alice" ? 400 : 200);
    await firing(alert("DiskFull"));
    expect((await stepsAfter()).slice(1)).toEqual(["messaged alice on hook", "texted alice on phone"]);
    await twilio.messages[0].fail();
    expect(await stepsAfter()).toEqual([
      expect.stringContaining("the sms to alice on phone missed"),
      "called alice on phone",
    ]);
    await twilio.calls[0].miss();
    expect(await stepsAfter()).toEqual([
      "the call to alice on phone missed: no answer",
      "could not reach alice",
      "mentioned bob",
      "messaged bob on hook",
    ]);
  });

  test("makes one SMS and one call of incidents that arrive together, and one key answers them all", async () => {
    const { room, twilio, firing, after } = await startPaging();
    await firing(...["a", "b", "c", "d"].map((service) => alert(`Down-${service}`, { service })));
    await after("1m");
    await expect.poll(() => twilio.messages).toMatchObject([{ body: expect.stringContaining("and 3 more") }]);
    await twilio.messages[0].deliver();
    await after("2m");
    await expect.poll(() => twilio.calls).toMatchObject([{ said: expect.stringContaining("and 3 more") }]);
    await twilio.calls[0].answer("1");
    const { items } = await room.api("/api/incidents");
    expect(items.map(({ status }) => status)).toEqual(Array(4).fill("acknowledged"));
  });

  test("is their own once they set it, and one longer than a round is still finished", async () => {
    const { room, firing, stepsAfter } = await startPaging('[escalations.night]\nnotify = ["person:alice"]');
    expect((await room.ask("/paging critical chat, ring")).text).toMatch(/must be one of chat, email, push, sms, call/);
    expect((await room.ask("/paging critical email")).text).toContain("Do-not-disturb would silence");
    expect((await room.ask("/paging quiet late")).text).toMatch(
      /^Nothing was changed. It must be two times of day, such/,
    );
    const { text } = await room.ask("/paging critical chat, call after 7m");
    expect([text.includes("Critical: chat, call after 7m"), text.includes("silence")]).toEqual([true, false]);
    await room.restart();
    await firing(alert("DiskFull"));
    await stepsAfter();
    expect(await stepsAfter("5m")).toEqual(["mentioned alice"]);
    expect(await stepsAfter("2m")).toEqual(["called alice on phone"]);
  });

  test("stops when they go away, and the page goes on without them", async () => {
    const { room, twilio, firing, stepsAfter } = await startPaging();
    await firing(alert("DiskFull"));
    await stepsAfter();
    await room.ask("/away 2d");
    expect(await stepsAfter("1m")).toEqual(["mentioned bob", "messaged bob on hook"]);
    for (let step = 0; step < 3; step++) expect((await stepsAfter("5m")).join()).not.toContain("alice");
    expect(new Set([...twilio.messages, ...twilio.calls].map(({ to }) => to))).toEqual(new Set([NUMBERS.bob]));
  });

  test("begins with an SMS for somebody in a rota who has a number and no account", async () => {
    const toml = `[people.carol]\nrole = "operator"\ncontacts = ["phone:+15555550102"]
      [rotas.db]\npeople = ["carol", "bob"]\ntimezone = "UTC"\nstart = "2099-01-05"
      [escalations.night]\nnotify = ["oncall:db"]`;
    const { room, twilio, firing, stepsAfter } = await startPaging(toml);
    await firing(alert("DiskFull"));
    expect(await stepsAfter()).toEqual(["mentioned carol", "texted carol on phone"]);
    expect(await twilio.reply("+15555550102", "1")).toContain("carol acknowledged #1");
    expect((await room.ask("/swap web carol")).text).toContain("carol has no chat account, so ask them yourself");
    await expect(room.reload((toml) => toml.replace('contacts = ["phone:+15555550102"]', ""))).rejects.toThrow(
      "Give [people.carol] an account or a contact",
    );
  });

  test("climbs for a person who is only a target, unless the route says that nothing escalates", async () => {
    const routes = `[alert_routes.mine]\ndeliver_to = ["oncall:web"]
      [alert_routes.off]\nmatchers = ["alertname=Mild"]\nescalation = "none"`;
    const { room, twilio, firing, stepsAfter } = await startPaging(routes, { sourceKeys: "" });
    await firing(alert("DiskFull"), alert("Mild"), warning("Slow"));
    await stepsAfter();
    for (const duration of ["1m", "2m", "5m", "5m"]) await stepsAfter(duration);
    expect(room.seenIn("@alice").filter(({ kind }) => kind === "alert")).toHaveLength(3);
    expect([twilio.messages.length, twilio.calls.map(({ said }) => /DiskFull|Mild|Slow/.exec(said)?.[0])]).toEqual([
      1,
      ["DiskFull"],
    ]);
  });
});

describe("a policy", () => {
  test("takes steps with their own delays and several targets, for so many rounds", async () => {
    const { room, firing, stepsAfter } = await startPaging(`[paging_rules.default]\ncritical = ["chat"]
      [teams.web]\nmembers = ["alice", "root"]
      [escalations.night]\nrounds = 2
      steps = [{ notify = ["oncall:web"], wait = "2m" }, { notify = ["oncall:web/backup", "team:web"], wait = "10m" }]`);
    const first = ["mentioned alice", "messaged alice on hook"];
    const second = [
      "mentioned bob, alice, root",
      ...["bob", "alice", "root"].map((name) => `messaged ${name} on hook`),
    ];
    await firing(alert("DiskFull"));
    expect([await stepsAfter(), await stepsAfter("2m"), await stepsAfter("9m")]).toEqual([first, second, []]);
    expect([await stepsAfter("1m"), await stepsAfter("2m")]).toEqual([first, second]);
    expect(await stepsAfter("10m")).toEqual(["night has had its last round, and nobody acknowledged"]);
    expect(room.seenIn("ops").at(-1).text).toContain("Nobody has taken **#1**");
    expect(await stepsAfter("1h")).toEqual([]);
  });

  test("does not page somebody whose shift is covered, not even for an incident that had paged them", async () => {
    const { room, firing, stepsAfter } = await startPaging();
    await firing(alert("DiskFull"));
    await stepsAfter();
    await room.ask("/ack 1");
    await room.ask("/override bob 2d");
    const pagesOfAlice = () => room.seenIn("@alice").filter(({ kind }) => kind === "alert").length;
    const steps = [...(await stepsAfter("4h")), ...(await stepsAfter("5m")), ...(await stepsAfter("5m"))];
    expect([steps[0], steps.join().includes("alice"), pagesOfAlice()]).toEqual(["mentioned bob", false, 1]);
  });

  test("gives a step to whoever takes over during it, and not to the next step", async () => {
    const steps =
      '[escalations.night]\nsteps = [{ notify = ["oncall:web"], wait = "30m" }, { notify = ["person:root"] }]';
    const { room, firing, stepsAfter } = await startPaging(steps);
    await firing(alert("DiskFull"));
    await stepsAfter();
    await room.ask("/override bob 2d");
    expect(await stepsAfter("1m")).toEqual(["mentioned bob", "messaged bob on hook"]);
    expect(await stepsAfter("30m")).toContain("mentioned root");
  });

  test.each([
    ["critical", 300],
    ["warning", 600],
  ])("reaches the next person for a %s after %d s, as a test of the routes foretells", async (severity, seconds) => {
    const { room, firing, stepsAfter } = await startPaging();
    const { wakes } = await room.api("/api/routes/test", { labels: { alertname: "Slow", severity } });
    expect(wakes[0].steps[1]).toEqual({ people: ["bob"], afterSeconds: seconds });
    await firing(alert("Slow", { severity }));
    await stepsAfter();
    for (let waited = 300; waited <= seconds; waited += 300)
      expect((await stepsAfter("5m")).includes("mentioned bob")).toBe(waited === seconds);
  });

  test("passes over somebody who has been shut out", async () => {
    const { room, firing, stepsAfter } = await startPaging();
    await room.reload((toml) => toml.replace(/(\[people\.alice\]\s+role = )"operator"/, '$1"none"'));
    await firing(alert("DiskFull"));
    expect(await stepsAfter()).toEqual(["mentioned bob", "messaged bob on hook"]);
  });

  test("pages the admins when all its people are away", async () => {
    const { room, firing, stepsAfter } = await startPaging('[escalations.night]\nnotify = ["person:alice"]');
    await room.ask("/away 2d");
    await firing(alert("DiskFull"));
    expect(await stepsAfter()).toEqual(["mentioned root", "messaged root on hook"]);
  });
});

describe("hours", () => {
  test("a warning waits for working hours, and wakes nobody else meanwhile", async () => {
    const rules = '[paging_rules.alice]\ntimezone = "Asia/Shanghai"\nworking_hours = "09:00-18:00"';
    const { firing, stepsAfter } = await startPaging(NIGHT + rules, { clock: mondayAt("00:00") });
    await firing(warning("Slow"));
    expect(await stepsAfter()).toEqual(["waiting for the quiet hours of alice to end"]);
    expect([await stepsAfter("56m"), await stepsAfter("4m")]).toEqual([[], ["mentioned alice"]]);
  });

  test.each([
    ["alice", "bob"],
    ["default", "alice"],
  ])("with the quiet hours of %s, a critical page goes to %s", async (whose, paged) => {
    const rules = `[paging_rules.${whose}]\ntimezone = "UTC"\nquiet_hours = { critical = "22:00-08:00" }`;
    const { firing, stepsAfter } = await startPaging(NIGHT + rules, { clock: mondayAt("03:00") });
    await firing(alert("DiskFull"));
    expect(await stepsAfter()).toEqual([`mentioned ${paged}`, `messaged ${paged} on hook`]);
  });
});

describe("/page me", () => {
  test("tries the whole chain with no incident, and says how each way did", async () => {
    const { room, twilio, after } = await startPaging();
    expect((await room.ask("/page me")).text).toContain("chat → SMS → call");
    expect((await room.ask("/page me")).text).toContain("under way");
    await after("20s");
    await expect.poll(() => twilio.messages).toHaveLength(1);
    await twilio.messages[0].fail();
    await expect.poll(() => twilio.calls).toHaveLength(1);
    await twilio.calls[0].answer("1");
    const { text } = await room.heard(({ chat, text }) => chat === "ops" && text.includes("alice acknowledged"));
    expect(text).toMatch(/chat \(hook\): ✓.*SMS \(phone\): ✗.*call \(phone\): ✓/s);
    expect((await room.api("/api/incidents")).items).toEqual([]);
  });

  test("is sent through the API for oneself or by an admin, and ends by itself", async () => {
    const { room, after } = await startPaging();
    const { key } = await room.api("/api/keys", { name: "other", role: "operator" });
    expect((await room.post("/api/people/vera/test-page", {}, key)).status).toBe(403);
    expect(await room.api("/api/people/vera/test-page", {})).toEqual({ ways: ["chat"] });
    await after("1s");
    await after("5m");
    expect(room.seenIn("@vera").at(-1).text).toContain("vera did not acknowledge");
  });
});

test("the doctor names those on call whom nothing can wake, by the files and through a server", async () => {
  const toml = `[people.carol]\nrole = "operator"\n[escalations.night]\nnotify = ["oncall:web", "person:root", "person:carol"]`;
  const { room } = await startPaging(toml);
  const settings = await loadSettings(room.writeConfig(), room.env);
  for (const server of [undefined, new Client({ url: room.app.url, key: ADMIN_TOKEN })]) {
    expect(await examinePaging(settings, server)).toMatchObject([
      { subject: "on call: root", result: "unchecked", detail: expect.stringContaining("nothing can wake them") },
      { subject: "on call: carol", result: "failed", detail: expect.stringContaining("or even reach them") },
    ]);
  }
});

test.each([
  ["DingTalk", startDingtalkEmulator, ({ org }) => Object.assign(org.ding, { permitted: false }), "Premium.Ding.Write"],
  ["Feishu", startFeishuEmulator, ({ tenant }) => tenant.urgent.scopes.clear(), "im:message.urgent:phone"],
])("where %s permits no urgent message, the admins and the doctor say so", async (_name, start, forbid, remedy) => {
  const toml = ({ app }) => `${alertSourceToml(["hook:ops"], 'investigate = false\nescalation = "night"')}
    [people.carol]\nrole = "operator"\naccounts = ["app:${app.users[0]}"]\n[escalations.night]\nnotify = ["person:carol"]`;
  const { room, app } = await startWithPlatforms({ app: start }, { toml });
  forbid(app.emulator);
  await fire(room, alert("DiskFull"));
  await expect
    .poll(() => timelineOf(room))
    .toContain("escalated: the call to carol on app missed: the app lacks the permission");
  await room.heard(({ chat, text }) => chat === "@root" && text.includes(remedy));
  const server = new Client({ url: room.app.url, key: ADMIN_TOKEN });
  expect(await examinePaging(await loadSettings(room.file, room.env), server)).toMatchObject([
    { subject: "on call: carol", result: "failed", detail: expect.stringContaining("call on app: the app lacks") },
  ]);
});

test("a critical page climbs through DingTalk's DING, with no notifier", async () => {
  const { room, ding } = await startWithPlatforms(
    { ding: startDingtalkEmulator },
    {
      toml: ({ ding }) => `${alertSourceToml(["hook:ops"], 'investigate = false\nescalation = "bob"')}
        ${policiesToml("bob")}[people.bob]\nrole = "operator"\naccounts = ["ding:${ding.users[1]}"]`,
    },
  );
  const rung = () => ding.emulator.org.ding.rung.map(({ remindType, user }) => [remindType, user]);
  const [inApp, bySms, byPhone] = [1, 2, 3].map((remindType) => [remindType, ding.emulator.users[1]]);
  await fire(room, alert("DiskFull"));
  await expect.poll(rung).toEqual([inApp]);
  await room.settle();
  room.clock.advance("1m");
  await expect.poll(rung).toEqual([inApp, bySms]);
  await room.settle();
  room.clock.advance("2m");
  await expect.poll(rung).toEqual([inApp, bySms, byPhone]);
});
