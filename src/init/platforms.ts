import type { z } from "zod";
import { feishuSettings } from "../../channels/feishu/settings.ts";
import { httpUrl, text } from "../../core/config/fields.ts";

interface Platform {
  /** Keys that are no secret, under the names that the platform shows. */
  asks?: Record<string, [label: string, schema: z.ZodType<string>]>;
  /** Keys whose values the platform gives out, with the variable that is to hold each. */
  variables?: Record<string, string>;
}

/** What each platform needs in its default mode. */
export const PLATFORMS: Record<string, Platform> = {
  slack: { variables: { bot_token: "SLACK_BOT_TOKEN", app_token: "SLACK_APP_TOKEN" } },
  feishu: {
    asks: { app_id: ["App ID", feishuSettings.shape.app_id] },
    variables: { app_secret: "FEISHU_APP_SECRET" },
  },
  dingtalk: { asks: { client_id: ["Client ID", text] }, variables: { client_secret: "DINGTALK_CLIENT_SECRET" } },
  wecom: { asks: { bot_id: ["Bot ID", text] }, variables: { secret: "WECOM_SECRET" } },
  telegram: { variables: { token: "TELEGRAM_BOT_TOKEN" } },
  discord: { variables: { token: "DISCORD_BOT_TOKEN" } },
  mattermost: { asks: { url: ["Site URL", httpUrl] }, variables: { token: "MATTERMOST_TOKEN" } },
  webhook: { asks: { reply_url: ["Reply URL", httpUrl] } },
};
