import type { Emulated } from "../emulator.ts";
import { startDiscordEmulator } from "./emulator.ts";

export default {
  modes: {
    Discord: startDiscordEmulator,
  },
  typedFields: {
    "markup.ts": ["allowed_mentions", "description", "inline", "custom_id"],
    "outbound.ts": ["recipient_id", "enforce_nonce"],
  },
} satisfies Emulated;
