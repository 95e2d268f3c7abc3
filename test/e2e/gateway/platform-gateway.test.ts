import { describe, expect, it } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { startDiscordEmulator } from "../../channels/discord/emulator.ts";
import { startFeishuEmulator } from "../../channels/feishu/emulator.ts";
import { startMattermostEmulator } from "../../channels/mattermost/emulator.ts";
import { startSlackHttpEmulator } from "../../channels/slack/emulator.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { gate } from "../../support/gate.ts";
import { startWithPlatforms } from "../../support/platforms.ts";
import { runProgram, serve } from "../../support/program.ts";
import { echo, recite } from "../../support/scripts.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes, embedded } from "../../support/stores.ts";

const starts = { mm: startMattermostEmulator };
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const sharedRoom = ({ mm }) => `[rooms.all]\nchats = ["hook:ops", "mm:${mm.groups[0]}"]`;

describe("in a group", () => {
  it("speaks only when addressed, for a command, or in a thread that it is part of", async () => {
    const { room, mm } = await startWithPlatforms(starts, { script: recite });
    const chatter = await mm.say("lunch?", { mention: false });
    await mm.say("noodles", { mention: false, thread: chatter?.ref });
    await mm.say("question");
    const answer = await mm.seen("question");
    await room.settle();
    await mm.say("follow-up", { mention: false, thread: answer.ref });
    expect(await mm.seen("question, follow-up")).toMatchObject({ thread: answer.ref });
    await mm.say("!whoami", { mention: false });
    await mm.seen("operator role");
    await room.settle();
    expect(mm.emulator.posts).toHaveLength(3);
  });

  it("does not run a command that the platform delivers long after it was typed", async () => {
    const { room, mm } = await startWithPlatforms(starts);
    const said = mm.say("/new");
    room.clock.advance("1h");
    await said;
    await mm.seen("late, so I did not run it");
  });
});

describe("streaming", () => {
  it("shows progress and the growing answer in one message, which the final answer replaces", async () => {
    const [tool, ending] = [gate(), gate()];
    const { room, mm } = await startWithPlatforms(starts, {
      async script({ toolResults }) {
        if (toolResults.length > 0)
          return { text: "The disk is fine, password=Tr0ub4dor and all.", holdAfterToolCalls: ending.opened };
        await tool.opened;
        return { toolCalls: [{ name: "host_memory" }] };
      },
    });
    await mm.say("disk?");
    await mm.seen("Thinking…");
    tool.open();
    expect((await mm.seen("The disk is fine")).text).toBe("The disk is fine, password=[redacted] and …");
    ending.open();
    await room.settle();
    expect(mm.emulator.posts.map(({ text }) => text)).toEqual(["The disk is fine, password=[redacted] and all."]);
  });

  it.each([
    ["history", startMattermostEmulator],
    ["a repeat that the platform drops", startDiscordEmulator],
  ])("finds a draft whose receipt was lost by %s, and leaves only the answer", async (_, start) => {
    const thought = gate();
    const { room, chat } = await startWithPlatforms(
      { chat: start },
      { script: () => thought.opened.then(() => "Fine.") },
    );
    chat.emulator.failNextSend("lost_answer");
    await chat.say("disk?");
    await chat.seen("Thinking…");
    thought.open();
    await chat.seen("Fine.");
    await room.settle();
    expect(chat.emulator.posts.map(({ text }) => text)).toEqual(["Fine."]);
  });
});

describeInBothModes("attachments", (mode) => {
  it("reach the agent: a screenshot as an image, a log as redacted text, anything else as a note", async () => {
    const { room, mm } = await startWithPlatforms(starts, {
      mode,
      script: ({ turns }) => `read ${turns.length}`,
      toml: sharedRoom,
    });
    await mm.say("see", { file: { name: "shot.png", mediaType: "image/png", bytes: PNG } });
    const log = Buffer.from("\uFEFF磁盘已满 password=Tr0ub4dor\r\n", "utf16le");
    await mm.say("and", { file: { name: "app.log", mediaType: "application/octet-stream", bytes: log } });
    await mm.say("also", { file: { name: "core", mediaType: "text/plain", bytes: Buffer.alloc(999, 1) } });
    await mm.seen("read 5");
    const { images, turns } = room.model.requests[2];
    expect(images).toMatchObject([{ mediaType: "image/png", base64: PNG.toString("base64") }]);
    expect(turns[2].text).toContain("磁盘已满 password=[redacted]");
    expect(turns[4].text).toContain("core could not be read");

    const link =
      /http:\S+\/files\/[\w-]+/.exec((await room.heard(({ text }) => text.includes("/files/"))).text)?.[0] ?? "";
    expect(Buffer.from(await (await fetch(link)).arrayBuffer())).toEqual(PNG);
    room.clock.advance("8d");
    expect((await fetch(link)).status).toBe(404);
  });
});

it("fetches an attachment while another's download is stalled", async () => {
  const { room, mm } = await startWithPlatforms(starts, { script: ({ lastUserText }) => lastUserText });
  const stall = gate();
  tidyAfterTest(stall.open);
  const file = (name: string) => ({ name, mediaType: "text/plain", bytes: Buffer.from(`inside ${name}`) });
  const stalled = mm.emulator.server.holdNext(/\/files\//, stall.opened);
  await mm.say("slow", { file: file("slow.log") });
  await stalled;
  await mm.say("quick", { chat: `@${mm.emulator.users[0]}`, file: file("quick.log") });
  await mm.seen("inside quick.log");
  expect(room.logs.filter(({ msg }) => msg === "Could not fetch an attachment")).toEqual([]);
  stall.open();
  await mm.seen("inside slow.log");
});

describe("sending", () => {
  it("gets a page through as plain text when the platform refuses its card", async () => {
    const { room, slack } = await startWithPlatforms(
      { slack: startSlackHttpEmulator },
      { toml: ({ slack }) => alertSourceToml([`slack:${slack.groups[0]}`], "investigate = false") },
    );
    slack.emulator.server.answerNext(/chat.postMessage/, { body: { ok: false, error: "invalid_attachments" } });
    await fire(room, alert("DiskFull"));
    await room.settle();
    await slack.seen("DiskFull is firing");
    expect(slack.emulator.posts).toMatchObject([{ buttons: [] }]);
  });

  it("keeps messages while the quota is spent, tells an admin once, and sends them when it is raised", async () => {
    const { room, feishu } = await startWithPlatforms(
      { feishu: (clock) => startFeishuEmulator(clock, "http") },
      { toml: ({ feishu }) => alertSourceToml([`feishu:${feishu.groups[0]}`], "investigate = false") },
    );
    const { state } = (feishu.emulator as Awaited<ReturnType<typeof startFeishuEmulator>>).tenant;
    const report = async () => (await room.api("/api/channels")).items.find(({ id }) => id === "feishu");
    state.quotaSpent = true;
    await fire(room, alert("DiskFull"));
    await expect.poll(report).toMatchObject({ state: "quota", pending: 1 });

    room.clock.advance("11m");
    await expect.poll(() => room.logs.filter(({ msg }) => String(msg).startsWith("A send failed"))).toHaveLength(2);
    state.quotaSpent = false;
    room.clock.advance("11m");
    await room.settle();
    expect(feishu.emulator.posts).toMatchObject([{ text: expect.stringContaining("DiskFull") }]);
    const [quota, ...ofPages] = room.seenIn("@root");
    expect(ofPages.filter(({ text }) => !text.includes('may not have received "#1'))).toEqual([]);
    expect([quota]).toMatchObject([{ text: expect.stringContaining("feishu has run out of quota") }]);
    await expect.poll(report).toMatchObject({ state: "ok", pending: 0 });
  });

  it("posts once when the answer to a send is lost", async () => {
    const { room, mm } = await startWithPlatforms(starts, { script: echo, channel: { streaming: false } });
    mm.emulator.failNextSend("lost_answer");
    await mm.say("only once");
    await mm.seen("only once");
    await room.settle();
    expect(mm.emulator.posts).toHaveLength(1);
  });

  it("batches a backlog of relays, loses none, and puts a page ahead of it", async () => {
    const { room, mm } = await startWithPlatforms(starts, {
      script: () => "ok",
      toml: (emulators) =>
        `${sharedRoom(emulators)}\n${alertSourceToml([`mm:${emulators.mm.groups[0]}`], "investigate = false")}`,
    });
    // Stopping the clock keeps the platform's pause from running out while the backlog builds.
    const { now } = room.clock;
    const stoppedAt = now();
    room.clock.now = () => stoppedAt;
    mm.emulator.failNextSend("rate_limit");
    const said = Array.from({ length: 20 }, (_, n) => `chatter-${n}.`);
    for (const text of said) await room.ask(text);
    await fire(room, alert("Urgent"));
    await expect.poll(async () => (await room.api("/api/incidents")).items).toHaveLength(1);
    expect(mm.emulator.posts).toEqual([]);

    room.clock.now = now;
    await room.settle();
    const [page, ...relays] = mm.emulator.posts.map(({ text }) => text);
    expect(page).toContain("Urgent");
    expect(relays.join().match(/chatter-\d+\./g)).toEqual(said);
    expect(relays.length).toBeLessThan(5);
  });

  it("warns an admin once at 80% of the monthly quota", async () => {
    const { room, mm } = await startWithPlatforms(starts, {
      script: echo,
      channel: { monthly_quota: 5, streaming: false },
    });
    for (const text of ["one", "two", "three", "four", "five"]) await mm.say(text);
    await mm.seen("five");
    await room.settle();
    expect(room.seenIn("@root").map(({ text }) => text)).toEqual([
      expect.stringContaining("mm has used 4 of its 5 calls"),
    ]);
    expect((await room.ask("/status")).text).toContain("5 of 5 calls");
  });
});

describeWith(["postgres", "redis"], "two gateways", () => {
  it("hold one connection, and hand it over with nothing lost or answered twice", async () => {
    const { room, mm } = await startWithPlatforms(starts, {
      mode: cluster,
      script: echo,
      channel: { streaming: false },
    });
    const settings = await loadSettings(room.writeConfig({ dataDir: tempDir(), port: 0 }), room.env);
    const second = await startApp(settings, { role: "all", clock: room.clock, logTo: { write() {} } });
    tidyAfterTest(() => second.stop());
    await second.runtime.background.runAll();
    await mm.say("before");
    await mm.seen("before");
    expect(mm.emulator.server.visits.filter(({ kind }) => kind === "socket")).toHaveLength(1);

    const stopping = room.app.stop();
    await mm.say("during");
    await stopping;
    await mm.say("after");
    await mm.seen("after");
    expect(mm.emulator.posts.map(({ text }) => text)).toEqual(["before", "during", "after"]);
    expect(mm.emulator.server.sockets.size).toBe(1);
  });
});

describe("a broken channel", () => {
  it("reconnects by itself, and hears what it missed", async () => {
    const { mm } = await startWithPlatforms(starts, { script: echo });
    await mm.say("first");
    await mm.seen("first");
    for (const socket of mm.emulator.server.sockets) socket.terminate();
    await mm.say("during the gap");
    await mm.seen("during the gap");
  });

  it("stops no other, and shows its state and error in /status, the API and doctor", async () => {
    const { room, mm } = await startWithPlatforms(starts, {
      mode: embedded,
      script: echo,
      channel: { heartbeat: "200ms" },
    });
    const config = ["--config", room.writeConfig()];
    expect(await runProgram(["doctor", ...config])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("✓ channel mm (mattermost): signed in as"),
    });

    mm.emulator.revoke();
    const report = async () => (await room.api("/api/channels")).items.find(({ id }) => id === "mm");
    await expect.poll(report).toMatchObject({ state: "credentials", lastError: expect.stringMatching(/token/i) });
    expect((await room.ask("still here")).text).toBe("still here");
    expect((await room.ask("/status")).text).toMatch(/mm \(mattermost\): credentials refused\. Last error: .*token/i);

    await room.app.stop();
    await serve(config, room.env);
    await expect
      .poll(() => runProgram(["doctor", ...config]))
      .toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/✗ channel mm \(mattermost\): state credentials.*last error/s),
      });
  });
});
