import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ZodError } from "zod";
import { readAnswer } from "../../agents/extensions/hooks/protocol.ts";
import { parseArguments } from "../../agents/models/tool-calls.ts";
import { VisibleText } from "../../agents/models/visible-text.ts";
import * as dingtalk from "../../channels/dingtalk/inbound.ts";
import * as discord from "../../channels/discord/payloads.ts";
import * as feishu from "../../channels/feishu/content.ts";
import { parseBody } from "../../channels/kit/callback.ts";
import { parseRetryAfter } from "../../channels/kit/failures.ts";
import { postSchema } from "../../channels/mattermost/api.ts";
import * as mattermost from "../../channels/mattermost/inbound.ts";
import * as slack from "../../channels/slack/inbound.ts";
import { escapeEntities, fromMrkdwn } from "../../channels/slack/markup.ts";
import * as telegram from "../../channels/telegram/inbound.ts";
import { parseInbound } from "../../channels/webhook/inbound.ts";
import * as wecom from "../../channels/wecom/inbound.ts";
import { frameOf } from "../../core/http/sse.ts";
import { later } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { MAX_JSON_DEPTH, nestsTooDeeply } from "../../core/util/json.ts";
import { CHANGE_SENDERS, changeSections } from "../../ops/changes/config.ts";
import { eventsOf } from "../../src/client/client.ts";
import * as openai from "../../src/http/openai/messages.ts";
import { anyText, expectStorable, forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";

const bot = { id: 7, username: "duty" };
const person = { id: 1, is_bot: false, first_name: "A" };

async function heardOnDingTalk(body: string) {
  const heard = [];
  const log = { warn() {}, info() {} };
  const hear = dingtalk.hearer(
    async () => ({}),
    { language: "en" },
    { log, receive: (one) => heard.push(one), recall() {} },
  );
  await hear(parseBody(body, dingtalk.pushSchema));
  return heard[0];
}

/** For each platform: a good payload, and how it is read. */
const PLATFORMS = {
  webhook: [
    { id: 1, chat: "ops", user: "a", thread: "t", name: "A", text: "hi" },
    (body) => parseInbound(Buffer.from(body)),
  ],
  slack: [
    { channel: "C1", user: "U1", ts: "17.1", thread_ts: "16.1", text: "<@B> hi", files: [{ id: "F", name: "a" }] },
    (body) => slack.fromMessage(parseBody(body, slack.messageSchema), "B"),
  ],
  telegram: [
    {
      ...{ message_id: 1, date: 17, chat: { id: 2, type: "group" }, from: person, text: "@duty hi" },
      ...{
        entities: [{ type: "mention", offset: 0, length: 5 }],
        photo: [{ file_id: "f" }],
        reply_to_message: { message_id: 1 },
      },
    },
    (body) => telegram.fromMessage(parseBody(body, telegram.messageSchema), bot),
  ],
  mattermost: [
    { id: "p", create_at: 17, user_id: "u", channel_id: "c", root_id: "", message: "@duty hi", type: "", props: {} },
    (body) => mattermost.toInbound(parseBody(body, postSchema), "O", bot),
  ],
  wecom: [
    {
      headers: { req_id: "r" },
      body: {
        msgid: "m",
        chatid: "c",
        from: { userid: "u" },
        mixed: { msg_item: [{ text: { content: "@duty hi" } }] },
        quote: {},
      },
    },
    (body) => wecom.toInbound(parseBody(body, wecom.frameSchema), "duty"),
  ],
  dingtalk: [
    {
      ...{
        msgId: "m",
        msgtype: "richText",
        conversationId: "c",
        conversationType: "2",
        createAt: 17,
        senderStaffId: "u",
      },
      ...{ content: { richText: [{ text: "@duty" }, { text: "hi" }] }, text: { repliedMsg: { msgId: "q" } } },
    },
    heardOnDingTalk,
  ],
  feishu: [
    {
      title: "",
      content: [
        [
          { tag: "text", text: "hi" },
          { tag: "img", image_key: "k" },
        ],
      ],
    },
    (content) =>
      feishu.readContent("m", parseBody(JSON.stringify({ message_type: "post", content }), feishu.contentSchema)),
  ],
  discord: [
    {
      ...{ id: "1", channel_id: "2", type: 0, author: { id: "3", username: "a" }, content: "hi" },
      ...{ timestamp: "2026-03-31T09:30:00Z", mention_roles: [], embeds: [], attachments: [] },
    },
    (body) => ({ text: parseBody(body, discord.messageSchema).content }),
  ],
};

it.each(Object.entries(PLATFORMS))("refuses, skips or reads any message from %s", async (_name, [sample, read]) => {
  expect((await read(JSON.stringify(sample))).text.trim()).toBe("hi");
  await forAll(fc.oneof(mangledJson(sample), mangled(JSON.stringify(sample))), async (body) =>
    expect((await unlessRefused(() => read(body), Refusal))?.text ?? "").toBeTypeOf("string"),
  );
});

it("reads back any text that was escaped for Slack", () =>
  forAll(fc.oneof(anyText, mangled("&lt;a|b&gt; &amp;")), (text) =>
    expect(fromMrkdwn(escapeEntities(text))).toBe(text),
  ));

const at = "2026-03-31T09:30:00Z";
const CHANGES = {
  github: {
    repository: { name: "api" },
    deployment: { sha: "abc" },
    deployment_status: { id: 1, state: "success", created_at: at },
  },
  gitlab: {
    object_kind: "deployment",
    project: { path_with_namespace: "a/api" },
    deployment_id: 1,
    status: "success",
    status_changed_at: at,
  },
  argocd: { app: "api", phase: "Succeeded", revisions: ["abc"] },
  generic: { service: "api", version: "2", status: "succeeded", at },
};

it.each(Object.entries(CHANGES))("refuses a change from %s, or reads one that can be stored", async (type, sample) => {
  const { source } = changeSections.change_sources.parse({ source: { type, secret: "secret" } });
  const headers = { "x-github-event": "deployment_status", "x-gitlab-event": "Deployment Hook" };
  const read = (body) => CHANGE_SENDERS[type].parse({ headers, query: {}, body: Buffer.from(body) }, source);
  expect((await read(JSON.stringify(sample))).changes).toMatchObject([{ service: "api" }]);
  await forAll(fc.oneof(mangledJson(sample), mangled(JSON.stringify(sample))), async (body) => {
    const { changes = [] } = (await unlessRefused(() => read(body), Error, ZodError)) ?? {};
    for (const change of changes) expectStorable(change.at);
  });
});

it("refuses any messages for the OpenAI API, or finds something to answer", () => {
  const asked = {
    role: "user",
    content: [
      { type: "text", text: "hi" },
      { type: "image_url", image_url: { url: "data:image/png;base64,aGk=" } },
    ],
  };
  const call = {
    role: "assistant",
    tool_calls: [{ id: "c", type: "function", function: { name: "f", arguments: "{}" } }],
  };
  const samples = [
    [{ role: "system", content: "Be brief" }, asked],
    [asked, call, { role: "tool", tool_call_id: "c", content: "1" }],
  ];
  const read = (body: string) => openai.readMessages(parseBody(body, openai.messageSchema.array()), false);
  expect(samples.map((sample) => read(JSON.stringify(sample)).text)).toEqual(["hi", "Result of c: 1"]);
  return forAll(mangledJson(...samples), async (body) => {
    const question = await unlessRefused(() => read(body), Refusal);
    if (question) expect(question.text.trim() || question.attachments?.[0]).toBeTruthy();
  });
});

it("counts the nesting of any JSON, and none in its strings", () =>
  forAll(
    fc.tuple(fc.array(anyText), fc.integer({ min: MAX_JSON_DEPTH - 3, max: MAX_JSON_DEPTH + 3 })),
    ([texts, depth]) => {
      const value = Array.from({ length: depth - 1 }).reduce((inner) => ({ [texts[0]]: inner }), texts);
      expect(nestsTooDeeply(JSON.stringify(value))).toBe(depth > MAX_JSON_DEPTH);
    },
  ));

it("reads back server-sent events, wherever the network cuts them", () =>
  forAll(fc.tuple(fc.array(anyText), fc.integer({ min: 5, max: 60 })), async ([texts, size]) => {
    const bytes = Buffer.from(texts.map((text) => frameOf({ text })).join(""));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    const read = [];
    for await (const { text } of eventsOf(ReadableStream.from(chunks))) read.push(text);
    expect(read).toEqual(texts);
  }));

it("waits for a Retry-After until a time that can be stored", () => {
  const now = new Date(at);
  return forAll(mangled("120", "Tue, 31 Mar 2026 09:31:00 GMT"), (header) =>
    expectStorable(later(now, parseRetryAfter(header, { now: () => now }) ?? 0)),
  );
});

describe("what a model or a hook writes", () => {
  it("gives arguments that the database can hold, or none", () =>
    forAll(
      fc.oneof(
        mangledJson({ a: ["b"] }),
        anyText.map((key) => JSON.stringify({ [key]: 1 })),
      ),
      (json) =>
        expect(JSON.stringify(parseArguments(json) ?? {}).replaceAll("\\\\", "")).not.toMatch(
          /^[^{]|\\u0000|\\ud[89a-f]/,
        ),
    ));

  it("shows the same answer however the stream is cut", () =>
    forAll(
      fc.tuple(mangled("<think>hm</think> It is <b>full</b>", "hm</thinking>a `<think>` b"), fc.nat(40)),
      ([text, cut]) => {
        const shown = (...deltas: string[]) => {
          const visible = new VisibleText({ onText() {}, onRestart() {} });
          for (const delta of deltas) visible.add(delta);
          visible.end(true);
          return visible.shown.trim();
        };
        expect(shown(text.slice(0, cut), text.slice(cut))).toBe(shown(text));
      },
    ));

  it("is a hook's answer, or that hook's failure", () => {
    const reply = {
      decision: "block",
      reason: "no",
      hookSpecificOutput: { permissionDecision: "ask", updatedInput: { a: 1 } },
    };
    return forAll(mangledJson(reply), async (text) => {
      const result = { exitCode: 0, stdout: { text }, stderr: { text: "" } };
      expect((await unlessRefused(() => readAnswer("PreToolUse", result), Error))?.blocked ?? "").toBeTypeOf("string");
    });
  });
});
