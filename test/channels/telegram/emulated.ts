import type { Emulated } from "../emulator.ts";
import { telegramEmulator } from "./emulator.ts";

export default {
  modes: {
    "Telegram `polling`": telegramEmulator("polling"),
    "Telegram `webhook`": telegramEmulator("webhook"),
  },
  typedFields: {
    "outbound.ts": ["callback_data", "is_disabled", "caption", "allow_sending_without_reply"],
    "polling.ts": ["allowed_updates"],
    "updates.ts": ["callback_query_id"],
    "webhook.ts": ["allowed_updates"],
  },
} satisfies Emulated;
