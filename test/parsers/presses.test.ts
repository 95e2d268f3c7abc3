import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import * as dingtalk from "../../channels/dingtalk/cards.ts";
import { createInbox } from "../../channels/discord/inbound.ts";
import * as discord from "../../channels/discord/payloads.ts";
import { eventHandler } from "../../channels/feishu/events.ts";
import { parseBody } from "../../channels/kit/callback.ts";
import { createButtons } from "../../channels/mattermost/buttons.ts";
import * as slack from "../../channels/slack/inbound.ts";
import * as telegram from "../../channels/telegram/inbound.ts";
import * as wecom from "../../channels/wecom/inbound.ts";
import { Refusal } from "../../core/util/errors.ts";
import { forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";

const command = "/ack 1";
const settings = { token: "for-tests", language: "en" };

const hostFor = (heard: unknown[]) => ({
  clock: { now: () => new Date(0) },
  log: { warn() {} },
  recall: async () => "ops",
  receive: async (press) => void heard.push(press),
});

const mattermostButtons = (host) =>
  createButtons({ post: async () => ({ id: "p", props: { dutyroom_id: "d" } }) }, settings, host);
const [{ integration }] = mattermostButtons(hostFor([])).draw([{ label: "Ack", command }], { chat: "c" }, "d");

/** For each platform: a good press, and how it reaches the host. */
const PLATFORMS = {
  slack: [
    {
      ...{ user: { id: "U1" }, channel: { id: "C1" }, container: { message_ts: "17.1" } },
      ...{ message: { thread_ts: "16.1" }, actions: [{ value: command, action_ts: "18.1" }] },
    },
    (body, host) => host.receive(slack.fromPress(parseBody(body, slack.pressSchema))),
  ],
  telegram: [
    {
      ...{ id: "q", from: { id: 1, is_bot: false, first_name: "A" }, data: command },
      message: { message_id: 1, chat: { id: 2, type: "supergroup" }, message_thread_id: 3, is_topic_message: true },
    },
    (body, host) => host.receive(telegram.fromPress(parseBody(body, telegram.pressSchema))),
  ],
  discord: [
    {
      ...{ id: "1", token: "t", channel: { id: "2", type: 11, parent_id: "3" }, message: { id: "4" } },
      ...{ member: { user: { id: "5", username: "a" } }, data: { custom_id: `0:${command}` } },
    },
    (body, host) => createInbox({ post: async () => {} }, {}, host).storePress(parseBody(body, discord.pressSchema)),
  ],
  feishu: [
    {
      header: { event_id: "e", event_type: "card.action.trigger" },
      event: {
        operator: { open_id: "u" },
        action: { value: { command, direct: false, thread: "t" } },
        context: { open_message_id: "m", open_chat_id: "c" },
      },
    },
    (body, host) => eventHandler({}, settings, host)(parseBody(body, z.unknown())),
  ],
  dingtalk: [
    { outTrackId: "o", userId: "u", content: JSON.stringify({ cardPrivateData: { params: { command } } }) },
    (body, host) => dingtalk.createCards({}, "t", {}, host).hearPress(parseBody(body, dingtalk.pressSchema), "f"),
  ],
  wecom: [
    {
      headers: { req_id: "r" },
      body: {
        ...{ msgid: "m", chatid: "c", from: { userid: "u" } },
        event: { template_card_event: { event_key: command, task_id: "t" } },
      },
    },
    (body, host) => host.receive(wecom.toInbound(parseBody(body, wecom.frameSchema))),
  ],
  mattermost: [
    { user_id: "u", user_name: "a", post_id: "p", trigger_id: "t", context: integration.context },
    (body, host) => mattermostButtons(host).handlePress({ body }),
  ],
};

it.each(Object.entries(PLATFORMS))("refuses, skips or reads any press from %s", async (name, [sample, hear]) => {
  async function read(body: string) {
    const heard = [];
    await unlessRefused(() => hear(body, hostFor(heard)), Refusal);
    return heard[0];
  }
  expect(await read(JSON.stringify(sample))).toMatchObject({ text: command });
  await forAll(fc.oneof(mangledJson(sample), mangled(JSON.stringify(sample))), async (body) => {
    const press = await read(body);
    if (!press) return;
    for (const field of ["chat", "user", "quoted", "text"]) expect(press[field], field).toBeTypeOf("string");
    // Only there is the command under a signature of ours.
    if (name === "mattermost") expect(press).toMatchObject({ text: command, chat: "c" });
  });
});
