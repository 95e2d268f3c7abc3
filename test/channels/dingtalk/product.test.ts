import { expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { startWithPlatforms, untilConnected } from "../../support/platforms.ts";
import { wordsOf } from "../contract/posting.ts";
import { eventually } from "../contract/rig.ts";
import { startDingtalkEmulator } from "./emulator.ts";

it("answers a DingTalk group through the whole product, and shows a spent quota", { timeout: 90_000 }, async () => {
  const dingtalk = await startDingtalkEmulator(systemClock);
  tidyAfterTest(dingtalk.server.stop);
  const keys = Object.entries(dingtalk.settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const toml = ["[channels.ding]", 'default_role = "viewer"', ...keys].join("\n");
  const room = await startDutyroom({ script: () => "The disk of **db1** is full.", toml });
  await untilConnected(room);

  await dingtalk.say?.({ chat: dingtalk.groups[0], user: dingtalk.users[0], text: "what broke?", mention: true });
  await eventually(() => expect(wordsOf(dingtalk.posts)).toContain("The disk of db1 is full."));
  await room.settle();

  dingtalk.push({ errorCode: "20001" });
  const spent = expect.objectContaining({ id: "ding", state: "quota" });
  await eventually(async () => expect((await room.api("/api/channels")).items).toContainEqual(spent), 100);
});

it("loses no word of a long page on a template card, also once it is rewritten", { timeout: 90_000 }, async () => {
  const { room, ding } = await startWithPlatforms(
    { ding: (clock) => startDingtalkEmulator(clock, { template: true }) },
    { toml: ({ ding }) => alertSourceToml([`ding:${ding.groups[0]}`], "investigate = false") },
  );
  const words = Array.from({ length: 30 }, (_, n) => `订单库${n}号连接耗尽`);
  const annotations = { summary: words.slice(0, 15).join("，"), description: words.slice(15).join("，") };
  await fire(room, alert("PoolExhausted", {}, { annotations }));
  await room.settle();
  const { posts } = ding.emulator;
  const shown = () => words.filter((word) => wordsOf(posts).includes(word));
  expect([posts.length, shown()]).toEqual([2, words]);

  await ding.say("/ack 1");
  await eventually(() => expect(posts[0]?.buttons).not.toContain("Acknowledge"));
  expect(shown()).toEqual(words);
});

it("keeps a card's words as its fields grow, and shows where a rewrite is cut", { timeout: 90_000 }, async () => {
  const { room, ding } = await startWithPlatforms(
    { ding: (clock) => startDingtalkEmulator(clock, { template: true }) },
    {
      channel: { language: "zh" },
      toml: ({ ding }) => alertSourceToml([`ding:${ding.groups[0]}`], "investigate = false"),
    },
  );
  const words = Array.from({ length: 30 }, (_, n) => `订单库${n}号连接耗尽`);
  const summary =
    "华东一区订单库的连接池已经耗尽，下单与支付接口大量超时，影响全部线上用户和商家后台，请值班同学立即处理并通知客服";
  await fire(
    room,
    alert("PoolExhausted", { service: "orders" }, { annotations: { summary, description: words.join("。") } }),
  );
  await room.settle();
  const { posts } = ding.emulator;
  const shown = () => words.filter((word) => wordsOf(posts).includes(word));
  expect(shown()).toEqual(words);

  for (const command of ["/ack 1", "/silence 1 1h", "/assign 1 me"]) await ding.say(command);
  await eventually(() => expect(posts[0]?.text).toContain("负责人"));
  await room.settle();
  expect(shown()).toEqual(words);
  expect(posts[0]?.text).toMatch(/耗尽。\s*…/);
});
