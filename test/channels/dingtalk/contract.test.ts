import { describeChannel } from "../contract.ts";
import type { Traits } from "../emulator.ts";
import { startDingtalkEmulator } from "./emulator.ts";
import { readBack } from "./reader.ts";
import { startRobotEmulator } from "./robot-emulator.ts";

const anyApp: Traits["lacks"] = {
  catchUp: "nothing is kept for an absent robot, and it cannot read history",
  unaddressedMessages: "a group delivers only what mentions the robot",
  botMessages: "robots' messages are never delivered",
  threads: "messages have no thread",
  quotesOut: "a robot's message cannot quote",
  captions: "a file is a message of its own; only pictures come with text",
  retryAfter: "a refusal names no wait",
};
const withoutTemplate = { ...anyApp, pressedMessage: "a press is a message that the presser's client types" };

describeChannel("dingtalk by Stream", startDingtalkEmulator, { inbound: "socket", readBack, lacks: withoutTemplate });

describeChannel("dingtalk with a card template", (clock) => startDingtalkEmulator(clock, { template: true }), {
  inbound: "socket",
  readBack,
  lacks: anyApp,
});

describeChannel("dingtalk by HTTP", (clock) => startDingtalkEmulator(clock, { mode: "http" }), {
  inbound: "callback",
  readBack,
  lacks: { ...withoutTemplate, signedBodies: "only the timestamp is signed" },
});

describeChannel("dingtalk's group robot", startRobotEmulator, {
  inbound: "none",
  readBack,
  lacks: {
    receipts: "the answer holds no id",
    retryAfter: "a refusal names no wait",
    expiringTokens: "the Webhook's token lasts as long as the robot",
  },
});
