import type { Emulated } from "../emulator.ts";
import { startGroupRobotEmulator } from "./group-robot-emulator.ts";
import { startSmartRobotEmulator } from "./smart-robot-emulator.ts";

export default {
  modes: {
    "WeCom `long_connection`": startSmartRobotEmulator,
    "WeCom `group_robot`": startGroupRobotEmulator,
  },
  initAnswers: ["bot123"],
} satisfies Emulated;
