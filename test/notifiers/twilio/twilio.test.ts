import twilio from "twilio";
import { describe, expect, it } from "vitest";
import { postCallback } from "../../channels/support/callbacks.ts";
import { describeNotifier } from "../contract.ts";
import { failureOf, forThisTest, page, signal, startRig } from "../rig.ts";
import { startTwilio } from "./emulator.ts";

const address = "+15555550100";
const [CALL, SMS] = [{ way: "call", address } as const, { way: "sms", address } as const];

for (const way of ["call", "sms"] as const) {
  describeNotifier(`Twilio's ${way}`, way, async () => {
    const { settings, calls, messages, refuseForQuota } = await forThisTest(startTwilio());
    return {
      settings,
      address,
      received: async () =>
        [...calls, ...messages]
          .filter(({ to }) => to === address)
          .map((one) => ({ words: "said" in one ? one.said : one.body })),
      wrongCredentials: { auth_token: "a-rotated-token" },
      refusedAddress: "+99955550100",
      spendQuota: refuseForQuota,
      at: (port) => ({ api_url: `http://127.0.0.1:${port}` }),
    };
  });
}

async function start(options = {}) {
  const emulator = await forThisTest(startTwilio());
  return { ...emulator, ...(await startRig(emulator.settings, options)) };
}

describe("a call through Twilio", () => {
  it("is acknowledged by the key 1, and asks again after another", async () => {
    const { send, calls, reports } = await start();
    const summons = page(CALL);
    await send(summons);
    expect(await calls[0].answer("71")).toEqual([
      "#12 Checkout is down. Press 1 to acknowledge.",
      "Press 1 to acknowledge.",
      "#12 is yours <3",
    ]);
    expect(reports[0]).toEqual({ id: summons.id, kind: "acknowledged" });
  });

  it("has missed when voicemail answers, or nobody", async () => {
    const { send, calls, reports } = await start();
    for (const _ of [1, 2, 3]) await send(page(CALL));
    await calls[0].answer();
    await calls[1].miss();
    await calls[2].miss("busy");
    const whys = ["answered, but not acknowledged", "no answer", "busy or declined"];
    expect(reports).toMatchObject(whys.map((why) => ({ kind: "missed", why })));
  });

  it("can be acknowledged though Twilio's answer was lost", async () => {
    const { send, calls, reports, loseNextAnswer } = await start();
    const summons = page(CALL, { language: "zh" });
    loseNextAnswer();
    expect((await failureOf(send(summons))).fault).toBe("unknown");
    expect((await calls[0].answer("21")).slice(0, 2)).toEqual(["#12 Checkout is down。认领请按 1。", "认领请按 1。"]);
    expect([calls.length, reports[0]]).toEqual([1, { id: summons.id, kind: "acknowledged" }]);
  });

  it("reads a code digit by digit, and has then arrived", async () => {
    const { send, calls, reports } = await start();
    const { poll } = await send(page(CALL, { title: "Your code is 4071.", code: "4071", acknowledge: undefined }));
    expect(await calls[0].answer()).toEqual(["Your code is 4, 0, 7, 1. "]);
    expect([reports[0].kind, await poll()]).toEqual(["delivered", { kind: "delivered" }]);
  });
});

describe("an SMS through Twilio", () => {
  it("says how to answer, and hands the answer over", async () => {
    const { send, messages, reports, reply, useCallback, callbackUrl } = await start();
    await send(page(SMS));
    expect(messages[0].body).toBe("#12 Checkout is down\nReply 4821 to acknowledge.");
    useCallback(callbackUrl);
    expect(await reply(address, "4821 好+")).toBe("#12 is yours <3");
    expect(reports).toEqual([{ kind: "reply", from: address, text: "4821 好+" }]);
  });

  it("is reported once it arrives, or with the reason why not", async () => {
    const { send, messages, reports } = await start();
    await send(page(SMS));
    await send(page(SMS));
    await messages[0].deliver();
    await messages[1].fail(30034);
    expect(reports).toMatchObject([{ kind: "delivered" }, { kind: "missed", why: expect.stringContaining("10DLC") }]);
  });
});

describe("Twilio's callbacks", () => {
  it("are refused when unsigned, signed with another token or meant for another summons", async () => {
    const { callbackUrl, reports, settings } = await start();
    const url = `${callbackUrl}?id=1&on=key`;
    const post = async (signature: string, to = url) =>
      (await postCallback(to, { headers: { "x-twilio-signature": signature }, body: "Digits=1" })).status;
    const signed = (token: string, Digits = "1") => twilio.getExpectedTwilioSignature(token, url, { Digits });
    const own = settings.auth_token;
    const refused = [
      post(""),
      post(signed("other")),
      post(signed(own, "2")),
      post(signed(own), url.replace("id=1", "id=2")),
    ];
    expect([await Promise.all(refused), reports]).toEqual([[401, 401, 401, 401], []]);
    expect(await post(signed(own))).toBe(200);
  });

  it("do not confirm what could not be stored", async () => {
    const { send, calls, host } = await start();
    host.report = () => Promise.reject(new Error("The database is away"));
    await send(page(CALL));
    await expect(calls[0].answer("1")).rejects.toThrow("500");
  });

  it("are not promised without a public URL, and polling tells the outcome", async () => {
    const { send, calls, messages, reports, notifier } = await start({ reachable: false });
    const [call, sms] = [await send(page(CALL)), await send(page(SMS))];
    expect([calls[0].said, messages[0].body]).toEqual([
      "#12 Checkout is down. Acknowledge it in chat.",
      "#12 Checkout is down",
    ]);
    await calls[0].miss();
    await messages[0].fail();
    expect([await call.poll(), await sms.poll(), reports]).toEqual([
      { kind: "missed", why: "no answer" },
      { kind: "missed", why: "the phone is off or out of reach" },
      [],
    ]);
    expect(await notifier.check?.(signal)).toContain("server.public_url");
  });

  it("are named by the check until the number's webhook is set", async () => {
    const { notifier, callbackUrl, useCallback } = await start();
    expect(await notifier.check?.(signal)).toContain(`webhook to ${callbackUrl}`);
    useCallback(callbackUrl);
    expect(await notifier.check?.(signal)).toBe("Acme");
  });
});

it("has an emulator that Twilio's SDK takes for Twilio, and sends it the same fields as the SDK", async () => {
  const { settings, calls, messages } = await start();
  const { account_sid, auth_token, from, api_url } = settings;
  const client = twilio(account_sid, auth_token);
  client.api.baseUrl = api_url;
  const common = { to: address, from, statusCallback: "http://127.0.0.1:9/" };
  const speech = new twilio.twiml.VoiceResponse();
  speech.gather({ action: "http://127.0.0.1:9/" }).say("Hello & goodbye");
  const call = await client.calls.create({ ...common, twiml: speech, timeout: 45 });
  const sms = await client.messages.create({ ...common, body: "Hello" });
  expect([calls[0].said, messages[0].body]).toEqual(["Hello & goodbye", "Hello"]);
  expect([await client.calls(call.sid).fetch(), await client.messages(sms.sid).fetch()]).toMatchObject([
    { status: "queued" },
    { status: "queued", errorCode: null },
  ]);
  expect((await client.api.accounts(account_sid).fetch()).friendlyName).toBe("Acme");
  await expect(client.calls.create({ ...common, to: "12", twiml: speech })).rejects.toMatchObject({ code: 21211 });
});
