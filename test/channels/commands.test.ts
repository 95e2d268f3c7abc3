import { expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../support/alerts.ts";
import { startWithPlatforms } from "../support/platforms.ts";
import { startMattermostEmulator } from "./mattermost/emulator.ts";
import { startSlackSocketEmulator } from "./slack/emulator.ts";

it.each([
  ["Slack", startSlackSocketEmulator],
  ["Mattermost", startMattermostEmulator],
])("prints commands that work on %s, and obeys them as printed", { timeout: 90_000 }, async (_name, start) => {
  const { room, team } = await startWithPlatforms(
    { team: start },
    {
      channel: { default_role: "admin", capabilities: { buttons: false }, streaming: false },
      script: () => "GET /status fails. Send `/resolve 1` once it is back.",
      toml: ({ team }) => alertSourceToml([`team:${team.groups[0]}`, "hook:ops"], "investigate = false"),
    },
  );
  async function shown(words: string) {
    await expect
      .poll(() => room.clock.advance("1s") ?? team.emulator.posts.map(({ text }) => text).join())
      .toContain(words);
    return (await team.seen(words)).text;
  }
  const summary = "/resolve answers slowly, and /run is full";
  await fire(room, alert("Slow", {}, { annotations: { summary } }));
  const card = await shown(summary);
  expect(card).toContain("Acknowledge: !ack 1");
  const elsewhere = await room.heard(({ kind }) => kind === "alert");
  expect([elsewhere.text.includes(summary), elsewhere.text.includes("`/ack 1`")]).toEqual([true, true]);

  await team.say("!ack 1", { mention: false });
  await expect.poll(async () => (await room.api("/api/incidents/1")).status).toBe("acknowledged");

  await team.say("!help");
  await shown("!whoami");
  const help = team.emulator.posts.map(({ text }) => text).join("\n");
  expect(help.match(/^[-• ]*\/\w+/gm)?.filter((line) => !summary.startsWith(line)) ?? []).toEqual([]);

  await team.say("!ackk 1");
  expect(await shown("Did you mean")).toContain("Did you mean !ack? !help lists");
  await team.say("!plugin show nothing");
  await shown("!plugin lists those");
  await team.say("#1 what now?");
  expect(await shown("once it is back")).toContain("GET /status fails. Send !resolve 1 once");
});
