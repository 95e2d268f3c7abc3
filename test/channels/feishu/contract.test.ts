import { readCommonMark } from "../../support/render-properties.ts";
import { describeChannel } from "../contract.ts";
import { startFeishuEmulator } from "./emulator.ts";

const captions = "a file is a message of its own; only an image can come with text";

describeChannel("feishu, long connection", startFeishuEmulator, {
  inbound: "socket",
  readBack: readCommonMark,
  lacks: { captions, catchUp: "a missed event comes again on Feishu's own schedule, not on reconnection" },
});

describeChannel("feishu, HTTP events", (clock) => startFeishuEmulator(clock, "http"), {
  inbound: "callback",
  readBack: readCommonMark,
  lacks: { captions },
});
