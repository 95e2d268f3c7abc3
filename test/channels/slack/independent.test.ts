import { WebClient } from "@slack/web-api";
import { createEmulator } from "emulate";
import { describe, expect, it, onTestFinished } from "vitest";
import { channelSchema, openChannel } from "../../../channels/registry.ts";
import { directChat } from "../../../core/chat/address.ts";
import { freePort } from "../../support/daemon.ts";
import { PNG } from "../contract/posting.ts";
import { need, outgoing } from "../contract/rig.ts";
import { recordingHost } from "../support/host.ts";

const GENERAL = "C000000001";
const ADMIN = "U000000001";
const { signal } = new AbortController();

async function start() {
  const [port, bot_token] = [await freePort(), "xoxb-for-tests"];
  const emulator = await createEmulator({
    service: "slack",
    port,
    baseUrl: `http://127.0.0.1:${port}`,
    seed: { slack: { users: [{ name: "dutyroom" }], tokens: [{ token: bot_token, user: "dutyroom" }] } },
  });
  onTestFinished(() => emulator.close());
  const api_url = `${emulator.url}/api`;
  const settings = channelSchema.parse({ type: "slack", api_url, bot_token, app_token: "xapp-unused" });
  const reader = new WebClient(bot_token, { slackApiUrl: api_url, retryConfig: { retries: 0 } });
  await reader.conversations.join({ channel: GENERAL });
  return {
    channel: await openChannel(settings, recordingHost("slack")),
    history: async () => (await reader.conversations.history({ channel: GENERAL })).messages,
  };
}

// It has no Socket Mode, no button presses and no way to subscribe to events, so only the Web API is covered.
describe("slack against an emulator that others wrote", { timeout: 60_000 }, () => {
  const to = { channel: "slack", chat: GENERAL };

  it("proves its token", async () => {
    expect(await (await start()).channel.check?.(signal)).toBe("dutyroom");
  });

  it("posts a card, and rewrites it as text without its buttons", async () => {
    const { channel, history } = await start();
    const card = { title: "Disk full", actions: [{ label: "Acknowledge", command: "/ack 1" }] };
    const ts = need((await channel.send(to, outgoing("", { card }), signal)).ref, "a ref");
    expect(await history()).toMatchObject([{ ts, attachments: [{ blocks: [{ elements: [{ value: "/ack 1" }] }] }] }]);
    await channel.edit?.(to, ts, outgoing("Recovered"), signal);
    expect(await history()).toMatchObject([{ ts, text: "Recovered" }]);
    expect(JSON.stringify(await history())).not.toContain("/ack 1");
  });

  it.each([GENERAL, directChat(ADMIN)])("finds what it sent to %s, and to a thread there", async (chat) => {
    const { channel } = await start();
    const [root, reply] = [outgoing("an alert"), outgoing("findings")];
    const place = { ...to, chat };
    const thread = need((await channel.send(place, root, signal)).ref, "a ref");
    const receipt = await channel.send({ ...place, thread }, reply, signal);
    expect(await channel.findSent?.(place, root.id, signal)).toEqual({ ref: thread });
    expect(await channel.findSent?.({ ...place, thread }, reply.id, signal)).toEqual(receipt);
    expect(await channel.findSent?.(place, outgoing("").id, signal)).toBeUndefined();
  });

  it("uploads an image, and downloads the same bytes", async () => {
    const { channel, history } = await start();
    const image = { name: "cpu.png", mediaType: "image/png", bytes: PNG, alt: "CPU" };
    await channel.send(to, outgoing("", { image }), signal);
    const handle = need((await history())?.[0]?.files?.[0]?.id, "a file");
    expect(await channel.download?.({ name: image.name, handle }, PNG.length, signal)).toEqual(PNG);
  });

  it("takes an unknown channel as final", async () => {
    const sending = (await start()).channel.send({ ...to, chat: "C404" }, outgoing("hello"), signal);
    await expect(sending).rejects.toMatchObject({ fault: "rejected", message: expect.stringContaining("/invite") });
  });
});
