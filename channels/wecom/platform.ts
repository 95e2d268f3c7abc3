import { text } from "../../core/config/fields.ts";
import { definePlatform } from "../kit/platform.ts";
import { wecomSettings } from "./settings.ts";

export const wecom = definePlatform({
  settings: wecomSettings,
  asks: { bot_id: ["Bot ID", text] },
  variables: { secret: "WECOM_SECRET" },
  load: () => import("./channel.ts"),
});
