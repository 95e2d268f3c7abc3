import { definePlatform } from "../kit/platform.ts";
import { discordSettings } from "./settings.ts";

export const discord = definePlatform({
  settings: discordSettings,
  variables: { token: "DISCORD_BOT_TOKEN" },
  load: () => import("./channel.ts"),
});
