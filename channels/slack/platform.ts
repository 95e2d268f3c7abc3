import { definePlatform } from "../kit/platform.ts";
import { slackSettings } from "./settings.ts";

export const slack = definePlatform({
  settings: slackSettings,
  variables: { bot_token: "SLACK_BOT_TOKEN", app_token: "SLACK_APP_TOKEN" },
  load: () => import("./channel.ts"),
});
