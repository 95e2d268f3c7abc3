import type { Emulated } from "../emulator.ts";
import { startWebhookEmulator } from "./emulator.ts";

export default {
  modes: {
    Webhook: startWebhookEmulator,
  },
  initAnswers: ["https://example.com/replies"],
} satisfies Emulated;
