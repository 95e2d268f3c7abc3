import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { recordingHost } from "../../test/channels/support/host.ts";
import { standardWebhook, startWebhookReceiver } from "../../test/support/webhook-receiver.ts";
import { channelSchema, openChannel } from "../registry.ts";

const hello = { id: "1", chat: "ops", user: "alice", text: "hello" };

async function start(secret = "a plain secret") {
  const receiver = await startWebhookReceiver(secret);
  onTestFinished(receiver.stop);
  const host = recordingHost("hook");
  const channel = await openChannel(channelSchema.parse({ type: "webhook", secret, reply_url: receiver.url }), host);
  const post = async (body, headers: Record<string, string> = { authorization: `Bearer ${secret}` }) =>
    channel.handleCallback?.({
      headers,
      query: {},
      body: Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body)),
    });
  const message = {
    id: randomUUID(),
    kind: "answer" as const,
    text: "磁盘 full",
    preview: "",
    mentions: [],
    replyTo: "1",
  };
  const send = () => channel.send({ channel: "hook", chat: "ops", thread: "t" }, message, AbortSignal.timeout(20_000));
  return { receiver, host, post, send, message };
}

describe("a message to the webhook channel", () => {
  it("may have numeric ids, nulls, a name, a quote and a BOM", async () => {
    const { post, host } = await start();
    const body = { id: 7, chat: -100, user: 0, thread: null, replyTo: 6, name: "Al\nice", text: "a\0b", extra: 1 };
    expect(await post(Buffer.from(`\uFEFF${JSON.stringify(body)}`))).toMatchObject({ status: 202 });
    expect(host.received).toEqual([
      { id: "7", ref: "7", chat: "-100", user: "0", quoted: "6", userName: "Al ice", text: "ab", addressed: true },
    ]);
  });

  it("carries a button's command in action, and can be replied to", async () => {
    const { post, host } = await start();
    await post({ ...hello, text: undefined, action: "/ack 3" });
    expect(host.received).toMatchObject([{ text: "/ack 3", ref: "1" }]);
  });

  it.each([
    [{ id: undefined }, /^id: is missing/],
    [{ id: 2 ** 60 }, /^id: .*quote it/],
    [{ id: "a\0" }, /^id: holds NUL/],
    [{ user: "\ud83d" }, /^user: .*half a character/],
    [{ user: {} }, /^user: must be a string/],
    [{ thread: "x".repeat(201) }, /^thread: .*at most 200/],
    [{ chat: " " }, /^chat: is empty/],
    [{ chat: "@bob" }, /^chat: .*direct chat/],
    [{ text: " \0\n" }, /^text: is missing or empty/],
    [{ text: 5 }, /^text: must be a string/],
    [{ action: "/ack 1" }, /^action: .*only one/],
  ])("is refused with the field and the remedy: %j", async (change, message) => {
    const { post, host } = await start();
    await expect(post({ ...hello, ...change })).rejects.toMatchObject({
      status: 400,
      message: expect.stringMatching(message),
    });
    expect(host.received).toEqual([]);
  });

  it("is refused for a wrong or missing secret before its body is looked at", async () => {
    const { post } = await start();
    await expect(post([], { authorization: "Bearer wrong" })).rejects.toMatchObject({ status: 401 });
    await expect(post([], {})).rejects.toMatchObject({ status: 401 });
  });
});

describe.each(["a plain 密钥", "whsec_c2VjcmV0IGJ5dGVzIGZvciB0ZXN0cw=="])("with the secret %s", (secret) => {
  it("accepts the reference library's signature beside an old one, for that body only", async () => {
    const { post } = await start(secret);
    const now = new Date();
    const headers = {
      "webhook-id": "msg_1",
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": `v1,b2xk ${standardWebhook(secret).sign("msg_1", now, JSON.stringify(hello))}`,
    };
    expect(await post(hello, headers)).toMatchObject({ status: 202 });
    await expect(post({ ...hello, user: "root" }, headers)).rejects.toMatchObject({ code: "invalid_signature" });
  });

  it("posts the documented body, signed as the reference library signs", async () => {
    const { send, receiver, message } = await start(secret);
    expect(await send()).toEqual({ ref: message.id });
    expect(receiver.received).toEqual([
      { id: message.id, chat: "ops", thread: "t", replyTo: "1", kind: "answer", text: "磁盘 full" },
    ]);
  });
});

it.each([
  [307, "rejected"],
  [400, "rejected"],
  [401, "credentials"],
  [403, "credentials"],
  [408, "unavailable"],
  [410, "rejected"],
  [423, "unrecognised"],
  [429, "rate_limited"],
  [500, "unknown"],
  [503, "unavailable"],
])("takes the receiver's %i for %s", async (status, fault) => {
  const { send, receiver } = await start();
  receiver.respond = () => ({ status, headers: { location: receiver.url, "retry-after": "3" } });
  await expect(send()).rejects.toMatchObject({ fault, retryAfterMs: 3000 });
  expect(receiver.received).toHaveLength(1);
});
