import { describeChannel } from "../contract.ts";
import { telegramEmulator } from "./emulator.ts";
import { readHtml } from "./html.ts";

const readBack = (html: string) => readHtml(html).text;
const expiringTokens = "a bot's token lasts until it is revoked";

describeChannel("telegram by polling", telegramEmulator("polling"), {
  inbound: "polling",
  readBack,
  lacks: { expiringTokens },
});

describeChannel("telegram by webhook", telegramEmulator("webhook"), {
  inbound: "callback",
  readBack,
  lacks: {
    expiringTokens,
    signedBodies: "a callback carries a fixed secret, not a signature",
    signedTimestamps: "a callback carries a fixed secret, not a signature",
  },
});
