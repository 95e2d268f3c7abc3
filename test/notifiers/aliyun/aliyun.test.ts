import Dysmsapi, * as sdk from "@alicloud/dysmsapi20170525";
import { describe, expect, it } from "vitest";
import { describeNotifier } from "../contract.ts";
import { failureOf, forThisTest, page, signal, startRig } from "../rig.ts";
import { startAliyun } from "./emulator.ts";

const [address, number] = ["+8613800000000", "13800000000"];
const [CALL, SMS] = [{ way: "call", address } as const, { way: "sms", address } as const];

for (const way of ["call", "sms"] as const) {
  describeNotifier(`Alibaba Cloud's ${way}`, way, async () => {
    const { settings, sent, state } = await forThisTest(startAliyun());
    return {
      settings,
      address,
      received: async () => sent.filter(({ to, product }) => to === number && Boolean(product) === (way === "call")),
      wrongCredentials: { access_key_secret: "a-rotated-secret" },
      refusedAddress: "+8610000000000",
      spendQuota: () => Object.assign(state, { outOfQuota: true }),
      at: (port) => ({ [way]: { ...settings[way], api_url: `http://127.0.0.1:${port}` } }),
    };
  });
}

async function start(options = {}) {
  const emulator = await forThisTest(startAliyun());
  const rig = await startRig(emulator.settings, options);
  return { ...emulator, ...rig, secretUrl: `${rig.callbackUrl}?secret=${emulator.settings.callback_secret}` };
}

describe("Alibaba Cloud", () => {
  it("hands over the key 1 and a reply, and no other key or receipt", async () => {
    const { send, sent, push, secretUrl, reports } = await start();
    const { ref } = await send(page(CALL));
    await send(page(SMS));
    expect(sent.map(({ words }) => words)).toEqual([
      "告警：#12 Checkout is down，认领请按1",
      "告警：#12 Checkout is down，回复4821认领",
    ]);
    const ended = { call_id: sent[0].id, status_code: "200000" };
    const answer = await push(secretUrl, [
      ended,
      { ...ended, dtmf: "2" },
      { ...ended, dtmf: "1" },
      { phone_number: number, success: true, biz_id: sent[1].id },
      { phone_number: number, content: "4821", sequence_id: 7 },
    ]);
    expect(JSON.parse(answer.text).code).toBe(0);
    expect(reports).toEqual([
      { kind: "acknowledged", ref },
      { kind: "reply", from: address, text: "4821" },
    ]);
  });

  it("is not believed without the secret, nor at all where none is set", async () => {
    const { push, callbackUrl, reports, settings } = await start();
    const sms = { ...settings.sms, reply_template: undefined };
    const bare = await startRig({ ...settings, sms, call: undefined, callback_secret: undefined });
    for (const url of [callbackUrl, `${callbackUrl}?secret=guess`, bare.callbackUrl, `${bare.callbackUrl}?secret=`]) {
      expect((await push(url, [{ phone_number: number, content: "4821" }])).status).toBe(401);
    }
    expect([...reports, ...bare.reports]).toEqual([]);
  });

  it.each([
    [CALL, 200102, undefined],
    [CALL, 200000, { kind: "missed", why: "answered, but not acknowledged" }],
    [CALL, 200003, { kind: "missed", why: "no answer" }],
    [CALL, 200130, { kind: "missed", why: "the call failed (200130)" }],
    [SMS, 3, { kind: "delivered" }],
    [SMS, 2, { kind: "missed", why: "not delivered (MOBILE_NOT_ON_SERVICE)" }],
  ])("tells by polling what became of %j in state %i", async (to, state, outcome) => {
    for (const reachable of [true, false]) {
      const { send, sent } = await start({ reachable });
      const { poll } = await send(page(to));
      sent[0].state = state;
      expect(await poll()).toEqual(outcome);
    }
  });

  it("asks for no key or reply that could not arrive", async () => {
    const [unreachable, abroad] = [await start({ reachable: false }), await start()];
    await unreachable.send(page(CALL));
    await unreachable.send(page(SMS));
    await abroad.send(page({ way: "call", address: "+85251234567" }));
    expect([...unreachable.sent, ...abroad.sent].map(({ words }) => words)).toEqual(
      Array(3).fill("告警：#12 Checkout is down"),
    );
  });

  it("gets a title with addresses past the filter for URLs", async () => {
    const { send, sent } = await start();
    await send(page(CALL, { title: "【prod】https://api.example.com on 10.0.0.7 at 99.5%, isn't (*) up!" }));
    expect(sent[0].words).toContain("prod api-example-com on 10-0-0-7 at 99.5%, isn't (*) up!");
  });

  it("cuts a long title in the middle, so that a storm's count is kept", async () => {
    const { send, sent } = await start();
    await send(page(SMS, { title: "#12 Checkout is down in every region, and 14 more" }));
    expect(sent[0].words).toContain("#12 Checkout is down …, and 14 more，");
  });

  it("sends a code through its own template, or else whole through the usual one", async () => {
    const { send, sent, settings } = await start();
    const proof = page(SMS, {
      title: "The code that proves this contact is 407193. Tell it to nobody.",
      code: "407193",
      acknowledge: undefined,
    });
    await send(proof);
    await (await startRig({ ...settings, sms: { ...settings.sms, code_template: undefined } })).send(proof);
    const { poll } = await send({ ...proof, way: "call" });
    sent[2].state = 200000;
    expect(sent.map(({ words }) => words)).toEqual([
      "验证码407193",
      "告警：407193",
      expect.stringContaining("4, 0, 7, 1, 9, 3"),
    ]);
    expect(await poll()).toEqual({ kind: "delivered" });
  });

  it("names in its check a template that is not approved, and a wrong key for calls alone", async () => {
    const { notifier, state, settings } = await start();
    state.approved = false;
    expect((await failureOf(notifier.check?.(signal))).message).toContain("not approved SMS_1");
    const wrong = await startRig({ ...settings, sms: undefined, access_key_secret: "rotated" });
    expect((await failureOf(wrong.notifier.check?.(signal))).fault).toBe("credentials");
  });

  it("has an emulator that its SMS SDK takes for the service, and sends it the same fields as the SDK", async () => {
    const { settings, sent } = await start();
    const endpoint = new URL(settings.sms.api_url).host;
    const key = { accessKeyId: settings.access_key_id, accessKeySecret: settings.access_key_secret };
    const client = new (Dysmsapi.default ?? Dysmsapi)({ ...key, endpoint, protocol: "http" });
    const message = { signName: settings.sms.sign_name, templateCode: "SMS_1", templateParam: '{"title":"好 (*)"}' };
    const { bizId } = (await client.sendSms(new sdk.SendSmsRequest({ phoneNumbers: number, ...message }))).body;
    expect(sent).toMatchObject([{ id: bizId, words: "告警：好 (*)" }]);
    const query = { bizId, phoneNumber: number, sendDate: "20200101", pageSize: 1, currentPage: 1 };
    const details = await client.querySendDetails(new sdk.QuerySendDetailsRequest(query));
    const template = await client.getSmsTemplate(new sdk.GetSmsTemplateRequest({ templateCode: "SMS_1" }));
    expect([details.body.smsSendDetailDTOs.smsSendDetailDTO, template.body.templateStatus]).toEqual([[], "1"]);
  });
});
