import { describeChannel } from "../contract.ts";
import { startSlackHttpEmulator, startSlackSocketEmulator } from "./emulator.ts";
import { readMrkdwn } from "./mrkdwn.ts";

const traits = {
  readBack: (text: string) => readMrkdwn(text).text,
  lacks: {
    quotesIn: "a reply is a message in a thread",
    quotesOut: "a reply is a message in a thread",
    expiringTokens: "without token rotation, a bot's token lasts until it is revoked",
  },
};

describeChannel("slack in socket mode", startSlackSocketEmulator, { ...traits, inbound: "socket" });
describeChannel("slack in http mode", startSlackHttpEmulator, {
  ...traits,
  inbound: "callback",
  lacks: { ...traits.lacks, catchUp: "with no connection to lose, a gap goes unnoticed" },
});
