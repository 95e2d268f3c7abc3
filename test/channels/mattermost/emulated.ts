import type { Emulated } from "../emulator.ts";
import { startMattermostEmulator } from "./emulator.ts";

export default {
  modes: {
    Mattermost: startMattermostEmulator,
  },
  initAnswers: ["https://chat.example.com"],
} satisfies Emulated;
