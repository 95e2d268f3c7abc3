import { addressRule, defineService } from "../kit/service.ts";
import { barkSettings } from "./settings.ts";

export const bark = defineService({
  settings: barkSettings,
  traits: () => ({
    ways: ["push"],
    problemWithAddress: addressRule(
      /^[\w-]{1,128}$/,
      "Write only the device's key, which follows the server in the app's URL.",
    ),
  }),
  load: () => import("./notifier.ts"),
});
