import { expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { wordsOf } from "../contract/posting.ts";
import { eventually } from "../contract/rig.ts";
import { startDiscordEmulator } from "./emulator.ts";

it("answers on Discord, and once only after a gap that it had to read from history", { timeout: 90_000 }, async () => {
  const discord = await startDiscordEmulator(systemClock);
  tidyAfterTest(discord.server.stop);
  const [chat, user] = [discord.groups[0], discord.users[0]];
  const dutyroom = await startDutyroom({
    script: ({ lastUserText }) => (lastUserText.includes("and now") ? "Still full." : "The disk is full."),
    env: { DISCORD_TOKEN: String(discord.settings.token) },
    toml: `[channels.discord]
      type = "discord"
      api_url = "${discord.settings.api_url}"
      token_env = "DISCORD_TOKEN"
      [people.alice]
      role = "operator"
      accounts = ["discord:${user}"]`,
  });
  await eventually(() => expect(JSON.stringify(dutyroom.logs)).toMatch(/connected/i));
  await discord.say?.({ chat, user, mention: true, text: "what is wrong?" });
  await eventually(() => expect(wordsOf(discord.posts)).toContain("The disk is full."));

  discord.gateway.expireSessions();
  await discord.say?.({ chat, user, mention: true, text: "and now?" });
  await dutyroom.restart();
  await eventually(() => expect(wordsOf(discord.posts)).toContain("Still full."));
  await dutyroom.settle();
  expect(discord.posts.map(({ text }) => text)).toEqual(["The disk is full.", "Still full."]);
  expect([discord.gateway.identifies, discord.server.errors]).toEqual([2, []]);
});
