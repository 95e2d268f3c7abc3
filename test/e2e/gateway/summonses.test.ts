import { eq } from "drizzle-orm";
import { stringify } from "smol-toml";
import { describe, expect, it } from "vitest";
import type { Way } from "../../../core/chat/ways.ts";
import { post } from "../../../core/outbox/post.ts";
import { withdraw } from "../../../core/outbox/reach.ts";
import { SEND_SUMMONSES } from "../../../core/outbox/summon.ts";
import { outbox } from "../../../core/outbox/tables.ts";
import { createRedactor } from "../../../core/redact/redact.ts";
import { loadSettings } from "../../../src/config.ts";
import { examineNotifiers } from "../../../src/doctor/notifiers.ts";
import { startFeishuEmulator } from "../../channels/feishu/emulator.ts";
import { startPushover } from "../../notifiers/pushover/emulator.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom, testClock } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { ALICES_NUMBER, ALICES_TOPIC, pageOf, phonesPlan, startWithPhones, summoning } from "../../support/phones.ts";
import { startWithPlatforms } from "../../support/platforms.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes } from "../../support/stores.ts";

const codeIn = (sms: { body: string } | undefined) => /\b\d{4}\b/.exec(sms?.body ?? "")?.[0] ?? "no code";
const linkIn = (push = "") => /http:\/\/[\d.:]+\/ack\/\w+/.exec(push)?.[0] ?? "no link";

describeInBothModes("a call", (mode) => {
  it("waits while it rings, and a key acknowledges as that person", async () => {
    const { twilio, page, reach, acknowledged, room, expectNowhere } = await startWithPhones({ mode });
    const tag = await page("call");
    expect(await reach(tag)).toBe("waiting");
    expect(twilio.calls).toMatchObject([{ to: ALICES_NUMBER, said: expect.stringContaining("Trouble1") }]);

    expect((await twilio.calls[0].answer("1")).at(-1)).toContain("alice acknowledged #1");
    expect(await acknowledged()).toEqual([1]);
    expect(await reach(tag)).toBe("reached");
    await room.heard(({ chat, text }) => chat === "ops" && text.includes("alice acknowledged"));
    await expectNowhere(ALICES_NUMBER.slice(1));
  });
});

describe("a way that misses", () => {
  it("says why at once, is never made again, and is no broken outbox", async () => {
    const { twilio, page, reach, after, room } = await startWithPhones();
    const unanswered = await page("call");
    await twilio.calls[0].miss();
    expect(await reach(unanswered)).toBe("missed: no answer");

    await after("1m");
    twilio.loseNextAnswer();
    expect(await reach(await page("call"))).toBe("missed: no word of whether it went out");
    await after("10m");
    expect(twilio.calls).toHaveLength(2);

    twilio.refuseForQuota();
    expect([await reach(await page("sms")), await reach(await page("sms"))]).toEqual(
      Array(2).fill("missed: out of quota"),
    );
    expect(room.seenIn("@root").map(({ text }) => text)).toEqual([
      expect.stringContaining("cannot reach people by sms"),
    ]);

    expect((await room.api("/api/deliveries")).items).toEqual([]);
    expect((await room.ask("/status")).text).not.toContain("Undelivered");
    expect((await room.get("/readyz")).status).toBe(200);
    const metrics = await (await room.get("/metrics")).text();
    expect(metrics).toContain('dutyroom_summonses_total{channel="phone",way="sms",outcome="failed"} 2');
    expect(metrics).not.toContain('deliveries_total{channel="phone"');
    const [unclear] = (await room.api("/api/deliveries?state=unknown")).items;
    expect(unclear).toMatchObject({ way: "call", to: { channel: "phone", chat: "person:alice" } });
    expect((await room.api(`/api/deliveries/${unclear.id}/retry`, {})).error.code).toBe("never_repeated");
  });

  it("is an SMS that is reported undelivered, or of which no word comes", async () => {
    const { twilio, page, reach, after } = await startWithPhones();
    const undelivered = await page("sms");
    await twilio.messages[0].deliver();
    expect(await reach(undelivered)).toBe("reached");
    await twilio.messages[0].fail();
    expect(await reach(undelivered)).toMatch(/^missed: ./);

    await after("1m");
    const silent = await page("sms");
    await after("1m");
    expect(await reach(silent)).toBe("missed: no word of its delivery");
    await twilio.messages[1].deliver();
    expect(await reach(silent)).toBe("reached");
  });

  it("is learnt of by asking, where the service cannot call back", async () => {
    const { twilio, page, reach, after } = await startWithPhones({ server: "" });
    const tag = await page("call");
    await twilio.calls[0].miss("busy");
    await after("5s");
    await expect.poll(() => reach(tag)).toMatch(/^missed: .*busy/);
  });

  it("gets one more try where it surely was not sent, and holds up no other", async () => {
    const { twilio, ntfy, pushes, queue, page, reach } = await startWithPhones();
    twilio.server.answerNext(/Calls/, { status: 429, body: { code: 20429 } });
    expect(await reach(await page("call"))).toBe("waiting");
    expect(twilio.calls).toHaveLength(1);

    const slow = gate();
    const held = ntfy.holdNext(/./, slow.opened);
    await queue(pageOf("push"), pageOf("sms"));
    await held;
    await expect.poll(() => twilio.messages).toHaveLength(1);
    expect(pushes).toEqual([]);
    slow.open();
  });

  it("follows the config: a notifier that changes, is disabled or is removed", async () => {
    const { twilio, page, reach, room } = await startWithPhones();
    expect(await reach(await page("push"))).toBe("reached");
    await page("sms");
    await room.reload((toml) => toml.replace(twilio.settings.auth_token, "a-token-that-was-revoked"));
    expect(await reach(await page("call"))).toBe("missed: the credentials were refused");

    await room.reload((toml) => toml.replace(ALICES_NUMBER, "+15555550101"));
    expect(await reach(await page("call"))).toBe("missed: the contact was removed");

    await room.restart((toml) =>
      toml
        .replace(/auth_token = .*/, 'auth_token_env = "NOT_SET"')
        .replace(/\[notifiers\.push\]\n.*\n.*/, "")
        .replace(`, "push:${ALICES_TOPIC}"`, ""),
    );
    expect(await reach(await page("call"))).toBe("missed: phone is disabled");
    expect(await reach(await page("push"))).toBe("missed: push is no longer in the config");
  });
});

describe("a storm", () => {
  it("rings at once for the first, and once for all that follow, whose key answers just those", async () => {
    const { twilio, page, queue, reach, after, acknowledged, inTx } = await startWithPhones({ incidents: 5 });
    await queue(pageOf("call", 1), pageOf("sms", 1));
    await expect.poll(() => [twilio.calls.length, twilio.messages.length]).toEqual([1, 1]);
    const held = await page("call", 2, { severity: "warning" });
    await queue(pageOf("sms", 2, { severity: "warning" }), pageOf("call", 3), pageOf("sms", 3), pageOf("call", 4));
    const needless = await page("call", 5);
    await inTx((tx) => withdraw(tx, eq(outbox.tag, needless)));
    expect([twilio.calls.length, twilio.messages.length, await reach(held)]).toEqual([1, 1, "waiting"]);

    await after("1m");
    expect([twilio.calls.length, twilio.messages.length]).toEqual([2, 2]);
    expect(twilio.calls[1].said).toContain("Trouble3, and 2 more");
    expect(twilio.messages[1].body).toContain("Trouble3, and 1 more");
    expect((await twilio.calls[1].answer("1")).at(-1)).toMatch(/acknowledged #3.*other 2/);
    expect(await acknowledged()).toEqual([2, 3, 4]);
    expect(await reach(held)).toBe("reached");
  });

  it("is capped, which people are told once, and which tests do not use up", async () => {
    const { twilio, page, reach, after, room } = await startWithPhones({ toml: "[calls]\nper_hour = 2\nper_day = 3" });
    const overHour = "missed: over the cap of 2 an hour";
    const call = async (rest = {}) => {
      const standing = await reach(await page("call", 1, rest));
      await after("1m");
      return standing;
    };
    const test = { purpose: "test" };
    expect([await call(test), await call(test), await call(test)]).toEqual(["waiting", "waiting", overHour]);
    expect([await call(), await call(), await call(), await call()]).toEqual([
      "waiting",
      "waiting",
      overHour,
      overHour,
    ]);
    for (const chat of ["@root", "@alice"])
      expect(room.seenIn(chat).map(({ text }) => text)).toEqual([expect.stringContaining("cap on calls, 2 an hour")]);

    await after("1h");
    expect([await call(), await call()]).toEqual(["waiting", "missed: over the cap of 3 a day"]);
    expect(twilio.calls).toHaveLength(5);
  });
});

it("tells somebody with no chat account of their cap by push", async () => {
  const { page, after, room, pushes } = await startWithPhones({ toml: "[sms]\nper_hour = 1" });
  await room.reload((toml) => toml.replace(/accounts = \[ "hook:alice" \]/, ""));
  await page("sms");
  await after("1m");
  await page("sms");
  expect(pushes).toEqual([expect.stringContaining("alice has reached the cap on SMS, 1 an hour")]);
});

describe("a reply to an SMS", () => {
  it("needs its code while several are open, and counts only from the number that it went to", async () => {
    const { twilio, page, queue, after, acknowledged } = await startWithPhones({ incidents: 4 });
    await page("sms", 1);
    await page("sms", 2);
    await after("1m");
    await queue(pageOf("sms", 3), pageOf("sms", 4));
    await after("1m");
    const [first, second] = twilio.messages.map(codeIn);

    expect(await twilio.reply("+15555550177", first)).toBe("");
    expect(await twilio.reply(ALICES_NUMBER, "I am driving")).toBe("");
    expect(await twilio.reply(ALICES_NUMBER, "1")).toContain(`${second}: #2 Trouble2`);
    expect(await acknowledged()).toEqual([]);

    expect(await twilio.reply(ALICES_NUMBER, `Ack ${second}.`)).toContain("alice acknowledged #2");
    expect(await twilio.reply(ALICES_NUMBER, second)).toContain("answered already");
    expect(await twilio.reply(ALICES_NUMBER, "ack #4")).toContain("alice acknowledged #4");
    expect(await twilio.reply(ALICES_NUMBER, first)).toContain("alice acknowledged #1");
    expect(await acknowledged()).toEqual([1, 2, 4]);
    expect(await twilio.reply(ALICES_NUMBER, "ack")).toContain("alice acknowledged #3");
    expect(await twilio.reply(ALICES_NUMBER, "1")).toBe("Nothing is waiting for your answer.");
  });

  it("means the last SMS also once its escalation has ended, but then never an earlier one instead", async () => {
    const { twilio, page, after, inTx, acknowledged } = await startWithPhones({ incidents: 2 });
    const earlier = await page("sms", 1);
    await after("1m");
    const last = await page("sms", 2);
    await inTx((tx) => withdraw(tx, eq(outbox.tag, last)));
    expect(await twilio.reply(ALICES_NUMBER, "1")).toContain("Reply with a code");
    await inTx((tx) => withdraw(tx, eq(outbox.tag, earlier)));
    await twilio.reply(ALICES_NUMBER, "1");
    expect(await acknowledged()).toEqual([2]);
  });

  it("has the person's present role, and the notifier's language", async () => {
    const { twilio, page, room, acknowledged } = await startWithPhones();
    await page("sms");
    await room.reload((toml) =>
      toml
        .replace(/(\[people\.alice\]\nrole = )"operator"/, '$1"viewer"')
        .replace('type = "twilio"', '$&\nlanguage = "zh"'),
    );
    expect(await twilio.reply(ALICES_NUMBER, "１")).toContain("需要 operator 角色");
    expect(await acknowledged()).toEqual([]);
  });
});

describe("a link", () => {
  it("only shows a button until it is posted to, works once, and is recorded nowhere", async () => {
    const { pushes, page, acknowledged, expectNowhere } = await startWithPhones();
    await page("push", 1, { say: () => ({ title: "#1 <script>alert(1)</script>", text: "" }) });
    const link = linkIn(pushes[0]);
    expect((await fetch(link, { method: "HEAD" })).status).toBe(200);
    const shown = await fetch(link);
    expect(Object.fromEntries(shown.headers)).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
    });
    const html = await shown.text();
    expect(html).toContain('<form method="post"><button>Acknowledge');
    expect(html).not.toContain("<script");
    expect(await acknowledged()).toEqual([]);

    const press = async () => (await fetch(link, { method: "POST", body: new URLSearchParams() })).text();
    const pages = await Promise.all([press(), press()]);
    expect(pages.filter((text) => text.includes("alice acknowledged #1"))).toHaveLength(1);
    expect(await acknowledged()).toEqual([1]);
    expect((await fetch(link)).status).toBe(404);
    await expectNowhere(link.split("/").at(-1) ?? "", ALICES_TOPIC);
  });

  it("ends after a day, or with its contact", async () => {
    const { pushes, page, after, room, acknowledged } = await startWithPhones();
    const press = async (push: string) => (await fetch(linkIn(push), { method: "POST" })).status;
    await page("push");
    await after("24h");
    expect(await press(pushes[0])).toBe(404);
    await page("push");
    await room.reload((toml) => toml.replace(ALICES_TOPIC, "her-new-topic"));
    expect(await press(pushes[1])).toBe(404);
    expect(await acknowledged()).toEqual([]);
  });
});

it("cancels a push that repeats once it is withdrawn or answered by its link, and hears an answer in its app", async () => {
  const pushover = await startPushover();
  tidyAfterTest(pushover.server.stop);
  const bob = { role: "operator", accounts: ["hook:bob"], contacts: [`loud:${pushover.user}`] };
  const toml = stringify({ notifiers: { loud: pushover.settings }, people: { bob } });
  const { page, reach, after, inTx, acknowledged, room } = await startWithPhones({ toml, incidents: 4 });
  const tags: string[] = [];
  for (const incident of [1, 2, 3, 4])
    tags.push(
      await page("push", incident, { person: "bob", to: { way: "push", channel: "loud", address: pushover.user } }),
    );
  expect(await reach(tags[3])).toBe("reached");

  await inTx((tx) => withdraw(tx, eq(outbox.tag, tags[0])));
  await fetch(pushover.pushes[1].url ?? "", { method: "POST" });
  pushover.pushes[2].state = "acknowledged";
  await after("5s");
  await expect
    .poll(() => pushover.pushes.map(({ state }) => state))
    .toEqual(["cancelled", "cancelled", "acknowledged", "sounding"]);
  await expect.poll(acknowledged).toEqual([2, 3]);
  await room.heard(({ chat, text }) => chat === "@bob" && text.includes("bob acknowledged #3"));
});

it("makes a platform's page urgent once it has arrived, and does not wait long for a stuck chat", async () => {
  const { room, fs } = await startWithPlatforms(
    { fs: startFeishuEmulator },
    { toml: ({ fs }) => `[people.fay]\naccounts = ["fs:${fs.users[0]}"]` },
  );
  const { server, tenant, users, posts } = fs.emulator;
  const { inTx, queue, reach } = summoning(room);
  const to = [{ channel: "fs", chat: `@${users[0]}` }];
  const urge = async (way: Way) =>
    (await queue(pageOf("call", 1, { person: "fay", to: { way, channel: "fs", address: users[0] } })))[0];

  const sending = gate();
  const held = server.holdNext(/messages$/, sending.opened);
  await inTx((tx) => post(tx, { to, kind: "alert", say: "The page" }, { to, kind: "notice", say: "Some news" }));
  await held;
  const tag = await urge("call");
  await room.app.runtime.background.runNow(SEND_SUMMONSES);
  sending.open();
  await room.settle();
  expect(await reach(tag)).toBe("reached");
  expect(tenant.urgent.rung).toEqual([{ by: "phone", ref: posts[0].ref, user: users[0] }]);

  const stuck = gate();
  server.holdNext(/messages$/, stuck.opened);
  await inTx((tx) => post(tx, { to, kind: "alert", say: "The page again" }));
  await urge("push");
  room.clock.advance("5s");
  await expect.poll(() => tenant.urgent.rung.at(-1)).toMatchObject({ by: "app", ref: posts[0].ref });
  stuck.open();
});

it("has the doctor try each notifier", async () => {
  const { plan, twilio } = await phonesPlan();
  twilio.refuseForQuota();
  const { writeConfig, env } = await install(plan);
  const { config } = await loadSettings(writeConfig(), env);
  expect(await examineNotifiers(config, createRedactor([]))).toMatchObject([
    { subject: "notifier phone (twilio)", result: "failed", detail: expect.stringContaining("check its balance") },
    { subject: "notifier push (ntfy)", result: "ok" },
  ]);
});

describeWith(["postgres", "redis"], "two gateways", () => {
  it("make each call once, and either takes its callbacks", async () => {
    const [{ plan, twilio }, store, clock] = [await phonesPlan(), await cluster.prepare(), testClock()];
    const shared = { ...plan, clock, role: "gateway", mode: { ...cluster, prepare: async () => store } } as const;
    const [called, other] = [await startDutyroom(shared), await startDutyroom({ ...shared, port: 0 })];
    for (let round = 0; round < 5; round++) {
      await summoning(other).queue(pageOf("call", 1), pageOf("call", 2));
      await Promise.all([called, other].map(({ app }) => app.runtime.background.runNow(SEND_SUMMONSES)));
      await other.settle();
      clock.advance("1m");
    }
    expect(twilio.calls.map(({ said }) => /and 1 more/.test(said))).toEqual(Array(5).fill(true));

    await called.app.runtime.background.finish(SEND_SUMMONSES);
    const [tag] = await summoning(other).queue(pageOf("call"));
    await other.settle();
    await twilio.calls[5].miss();
    expect(await summoning(other).reach(tag)).toBe("missed: no answer");
  });
});
