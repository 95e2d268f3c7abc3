import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import type { Way } from "../../core/chat/ways.ts";
import { startWithPhones } from "../support/phones.ts";
import { describeWith } from "../support/servers.ts";
import { startAliyun } from "./aliyun/emulator.ts";
import { startNtfy } from "./ntfy/server.ts";
import { forThisTest } from "./rig.ts";
import { startMailServer } from "./smtp/server.ts";

/** The whole product with two incidents, and bob at `address` on this notifier. */
async function startWith(notifier: object, address: string) {
  const bob = { role: "operator", accounts: ["hook:bob"], contacts: [`own:${address}`] };
  const toml = stringify({ notifiers: { own: notifier }, people: { bob } });
  const product = await startWithPhones({ toml, incidents: 2 });
  const pageBob = (way: Way, incident = 1) =>
    product.page("push", incident, { person: "bob", to: { way, channel: "own", address } });
  return { ...product, pageBob };
}

it("is acknowledged from a real mail, though not by a scanner that follows its link", async () => {
  const { settings, mails } = await startMailServer();
  const { pageBob, acknowledged, expectNowhere } = await startWith(settings, "bob@example.com");
  await pageBob("email");
  const link = mails[0].text?.match(/http:\S+/)?.[0] ?? "";
  expect([(await fetch(link)).status, await acknowledged()]).toEqual([200, []]);
  await fetch(link, { method: "POST" });
  expect(await acknowledged()).toEqual([1]);
  await expectNowhere(settings.password, "bob@example.com");
});

describeWith(["ntfy"], "a push through a real ntfy", () => {
  it("is acknowledged by its button", async () => {
    const { url, token, read } = await startNtfy();
    const { pageBob, acknowledged } = await startWith({ type: "ntfy", url, token }, "duty-bob");
    await pageBob("push");
    const [{ priority, actions }] = await read("duty-bob");
    await fetch(actions[0].url, { method: actions[0].method });
    expect([priority, await acknowledged()]).toEqual([5, [1]]);
  });
});

it("is acknowledged by a key and by a reply through Alibaba Cloud, whose secret is logged nowhere", async () => {
  const { settings, sent, push } = await forThisTest(startAliyun());
  const { pageBob, acknowledged, expectNowhere, room } = await startWith(settings, "+8613800000000");
  const url = `${room.app.url}/notifiers/own?secret=${settings.callback_secret}`;
  await pageBob("call", 1);
  await pageBob("sms", 2);
  await push(url, [{ call_id: sent[0].id, status_code: "200000", dtmf: "1" }]);
  expect(await acknowledged()).toEqual([1]);
  await push(url, [{ phone_number: "13800000000", content: sent[1].words.match(/回复(\d+)/)?.[1] }]);
  expect(await acknowledged()).toEqual([1, 2]);
  await expectNowhere(settings.callback_secret, "13800000000");
});
