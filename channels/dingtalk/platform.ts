import { text } from "../../core/config/fields.ts";
import { definePlatform } from "../kit/platform.ts";
import { dingtalkSettings } from "./settings.ts";

export const dingtalk = definePlatform({
  settings: dingtalkSettings,
  asks: { client_id: ["Client ID", text] },
  variables: { client_secret: "DINGTALK_CLIENT_SECRET" },
  load: () => import("./channel.ts"),
});
