import { expect, it } from "vitest";
import { systemClock } from "../../../core/clock.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { untilConnected } from "../../support/platforms.ts";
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
