import { describe, expect, it } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import { DAY_MS } from "../../../core/util/clock.ts";
import { readCommonMark } from "../../support/render-properties.ts";
import { eventually, need, outgoing, startRig } from "../contract/rig.ts";
import { describeChannel } from "../contract.ts";
import { postCallback } from "../support/callbacks.ts";
import { startMattermostEmulator } from "./emulator.ts";

describeChannel("mattermost", startMattermostEmulator, {
  inbound: "socket",
  readBack: readCommonMark,
  lacks: {
    acknowledgements: "events are never acknowledged",
    redelivery: "events are sent once; history fills the gaps",
    quotesIn: "a reply is a post in a thread",
    quotesOut: "a reply is a post in a thread",
    expiringTokens: "a bot's token lasts until it is revoked",
  },
});

describe("mattermost's own ways", { timeout: 60_000 }, () => {
  it("draws no ping for an account that is deactivated or not there", async () => {
    const rig = await startRig(startMattermostEmulator);
    Object.assign(rig.emulator.workspace.bob, { delete_at: 1 });
    const mentions = [rig.bob, "nosuchuser"].map((user) => ({ name: "X", accounts: [{ channel: "main", user }] }));
    const [ping] = rig.render({ text: "look", mentions });
    expect(await rig.send(need(ping, "a part"))).toMatchObject({ missedMention: true });
    const text = expect.stringMatching(/^bob \(not notified here\) nosuchuser \(not notified here\)/);
    expect(rig.emulator.posts).toMatchObject([{ pinged: [], text }]);
  });

  it("leaves alone what was said before it first connected", async () => {
    const rig = await startRig(startMattermostEmulator, { connect: false });
    await rig.say("restart everything");
    await rig.connect();
    await rig.reopen();
    await rig.connect();
    expect(rig.host.offered).toEqual([]);
  });

  it("catches up on several pages in order, and on a direct chat that began meanwhile", async () => {
    const rig = await startRig(startMattermostEmulator);
    await rig.reopen();
    const texts = Array.from({ length: 450 }, (_, n) => `message ${n}`);
    for (const text of texts) await rig.say(text);
    await rig.say("psst", { chat: directChat(rig.bob), user: rig.bob });
    await rig.connect();
    expect(rig.host.received.map(({ text }) => text)).toEqual([...texts, "psst"]);
  });

  it("is not addressed by @channel, a longer name or an email address, and ignores system posts", async () => {
    const rig = await startRig(startMattermostEmulator);
    const joined = { channel_id: rig.group, message: "alice added @duty.bot", type: "system_add_to_channel" };
    rig.emulator.workspace.addPost(rig.alice, joined);
    await rig.hear("@channel @duty.bot2 @duty.bot.old me@duty.bot", { mention: false });
    expect(rig.host.offered).toMatchObject([{ addressed: false, userName: "alice" }]);
  });

  it("posts to the channel when the thread is gone", async () => {
    const rig = await startRig(startMattermostEmulator);
    await rig.send(outgoing("findings"), rig.group, "deleted");
    expect(rig.emulator.posts).toMatchObject([{ text: "findings", thread: undefined }]);
  });

  it("notices a revoked token while the socket stays open", async () => {
    const rig = await startRig(startMattermostEmulator, { settings: ({ impatientSettings }) => impatientSettings });
    rig.emulator.revoke();
    await eventually(() => expect(rig.failures.at(-1)).toMatchObject({ fault: "credentials" }));
  });

  it("takes no press that is altered, moved to another post or expired", async () => {
    const rig = await startRig(startMattermostEmulator);
    const [post] = await rig.post({ text: "", card: { title: "Go?", actions: [{ label: "No", command: "/deny 1" }] } });
    const other = await rig.send(outgoing("another post"));
    const { url, press } = rig.emulator.pressOf(post?.ref, "No", rig.bob);
    const send = (body: string) => postCallback(url, { headers: {}, body });

    expect(await send(JSON.stringify(press).replace("/deny", "/approve"))).toMatchObject({ status: 401 });
    expect(await send(JSON.stringify({ ...press, post_id: other.ref }))).toMatchObject({ status: 401 });
    rig.skip(8 * DAY_MS);
    expect((await send(JSON.stringify(press))).text).toContain("expired; send `!deny 1`");
    expect(rig.host.offered).toEqual([]);
  });
});
