import { addressRule, defineService } from "../kit/service.ts";
import { pushoverSettings } from "./settings.ts";

export const pushover = defineService({
  settings: pushoverSettings,
  traits: () => ({
    ways: ["push"],
    problemWithAddress: addressRule(/^[a-z\d]{30}$/i, "Write the user key that the app shows: 30 letters and digits."),
  }),
  load: () => import("./notifier.ts"),
});
