import { httpUrl } from "../../core/config/fields.ts";
import { definePlatform } from "../kit/platform.ts";
import { mattermostSettings } from "./settings.ts";

export const mattermost = definePlatform({
  settings: mattermostSettings,
  asks: { url: ["Site URL", httpUrl] },
  variables: { token: "MATTERMOST_TOKEN" },
  load: () => import("./channel.ts"),
});
