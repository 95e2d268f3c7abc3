import { definePlatform } from "../kit/platform.ts";
import { telegramSettings } from "./settings.ts";

export const telegram = definePlatform({
  settings: telegramSettings,
  variables: { token: "TELEGRAM_BOT_TOKEN" },
  load: () => import("./channel.ts"),
});
