import { readCommonMark } from "../../support/render-properties.ts";
import { describeChannel } from "../contract.ts";
import { readMarkdown } from "../support/markdown.ts";
import { startWebhookEmulator } from "./emulator.ts";

/** Images and unusual links, which other channels turn into text, reach the receiver as they were written. */
function readBack(text: string): string {
  const { links, imageAlts } = readMarkdown(text);
  return [readCommonMark(text), ...imageAlts, ...links.filter((url) => !/^(https?|mailto):/.test(url))].join(" ");
}

describeChannel("webhook", startWebhookEmulator, {
  inbound: "callback",
  readBack,
  lacks: {
    unaddressedMessages: "every message counts as addressed",
    botMessages: "the sender chooses whose messages to pass on",
    catchUp: "there is no history to read; the sender retries",
    attachments: "a message holds only text",
    expiringTokens: "the one secret does not expire",
  },
});
