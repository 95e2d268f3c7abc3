import { httpUrl } from "../../core/config/fields.ts";
import { definePlatform } from "../kit/platform.ts";
import { webhookSettings } from "./settings.ts";

export const webhook = definePlatform({
  settings: webhookSettings,
  asks: { reply_url: ["Reply URL", httpUrl] },
  madeSecret: "secret",
  load: () => import("./channel.ts"),
});
