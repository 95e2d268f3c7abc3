import { readCommonMark } from "../../support/render-properties.ts";
import { describeChannel } from "../contract.ts";
import { readRobotMarkdown, startGroupRobotEmulator } from "./group-robot-emulator.ts";
import { startSmartRobotEmulator } from "./smart-robot-emulator.ts";

const inBothModes = {
  receipts: "a sent message has no id; only a card of buttons has one",
  retryAfter: "a refusal for speed is only an error code",
  expiringTokens: "there are no tokens",
};

describeChannel("wecom, long connection", startSmartRobotEmulator, {
  inbound: "socket",
  readBack: readCommonMark,
  lacks: {
    ...inBothModes,
    acknowledgements: "messages are never acknowledged",
    redelivery: "messages are sent once",
    catchUp: "there is no queue and no history",
    unaddressedMessages: "only mentions are delivered from a group",
    botMessages: "robots' messages are not delivered",
    threads: "there are none",
    quotesIn: "a quote has the words of a message, but not its id",
    captions: "only an image can share a message with text",
    credentialsOnSend: "the secret is shown once, when subscribing",
  },
});

describeChannel("wecom, group robot", startGroupRobotEmulator, {
  inbound: "none",
  readBack: (text) => readRobotMarkdown(text).text.replaceAll("｀", "`"),
  lacks: inBothModes,
});
