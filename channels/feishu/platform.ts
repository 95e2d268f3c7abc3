import { definePlatform } from "../kit/platform.ts";
import { feishuSettings } from "./settings.ts";

export const feishu = definePlatform({
  settings: feishuSettings,
  asks: { app_id: ["App ID", feishuSettings.shape.app_id] },
  variables: { app_secret: "FEISHU_APP_SECRET" },
  load: () => import("./channel.ts"),
});
