import { readCommonMark } from "../../support/render-properties.ts";
import { describeChannel } from "../contract.ts";
import { startDiscordEmulator } from "./emulator.ts";

describeChannel("discord", startDiscordEmulator, {
  inbound: "socket",
  readBack: readCommonMark,
  lacks: {
    acknowledgements: "messages are never acknowledged",
    redelivery: "events come again only when a session is resumed",
    expiringTokens: "a bot's token lasts until it is reset",
  },
});
