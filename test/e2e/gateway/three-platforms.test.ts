import { expect, it } from "vitest";
import { startDingtalkEmulator } from "../../channels/dingtalk/emulator.ts";
import { startFeishuEmulator } from "../../channels/feishu/emulator.ts";
import { startSlackSocketEmulator } from "../../channels/slack/emulator.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startWithPlatforms } from "../../support/platforms.ts";
import { recite } from "../../support/scripts.ts";
import { describeInBothModes } from "../../support/stores.ts";

describeInBothModes("one incident in DingTalk, Feishu and Slack", (mode) => {
  it("answers a question from each with the others' context, and shows all three the conversation", async () => {
    const { room, ding, feishu, slack } = await startWithPlatforms(
      { ding: startDingtalkEmulator, feishu: startFeishuEmulator, slack: startSlackSocketEmulator },
      {
        mode,
        script: (request) => `About ${/DiskFull/.exec(JSON.stringify(request.turns))} I heard: ${recite(request)}.`,
        toml: (emulators) =>
          alertSourceToml(
            Object.entries(emulators).map(([id, { groups }]) => `${id}:${groups[0]}`),
            "investigate = false",
          ),
      },
    );
    await fire(room, alert("DiskFull", { instance: "db-1" }));
    const [, feishuCard, slackCard] = await Promise.all([ding, feishu, slack].map((chat) => chat.seen("#1 DiskFull")));
    await room.settle();

    await ding.say("磁盘满了吗");
    await ding.seen("About DiskFull I heard: 磁盘满了吗.");
    await feishu.say("since when", { quote: feishuCard.ref });
    await feishu.seen("I heard: 磁盘满了吗, since when.");
    await slack.say("what next", { thread: slackCard.ref, mention: false });
    await slack.seen("I heard: 磁盘满了吗, since when, what next.");
    await room.settle();

    const questions = { ding: "磁盘满了吗", feishu: "since when", slack: "what next" };
    for (const [id, chat] of Object.entries({ ding, feishu, slack })) {
      const shown = chat.emulator.posts.map(({ text }) => text).join("\n");
      expect(shown.match(/About DiskFull/g)).toHaveLength(3);
      for (const [from, question] of Object.entries(questions)) {
        expect([id, from, new RegExp(`\\(${from}\\)\\s+${question}`).test(shown)]).toEqual([id, from, from !== id]);
      }
    }
    expect(new Set(slack.emulator.posts.slice(1).map(({ thread }) => thread))).toEqual(new Set([slackCard.ref]));
  });
});
