import type { Emulated } from "../emulator.ts";
import { telegramEmulator } from "./emulator.ts";

export default {
  modes: {
    "Telegram `polling`": telegramEmulator("polling"),
    "Telegram `webhook`": telegramEmulator("webhook"),
  },
  typedFields: {
    "channel.ts": ["allowed_updates"],
    "outbound.ts": ["callback_data", "is_disabled", "caption", "allow_sending_without_reply"],
    "updates.ts": ["callback_query_id"],
    "webhook.ts": ["allowed_updates"],
  },
} satisfies Emulated;
