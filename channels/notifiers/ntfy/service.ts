import { addressRule, defineService } from "../kit/service.ts";
import { ntfySettings } from "./settings.ts";

export const ntfy = defineService({
  settings: ntfySettings,
  traits: () => ({
    ways: ["push"],
    problemWithAddress: addressRule(/^[\w-]{1,64}$/, "Write only the topic's name: up to 64 letters, digits, _ and -."),
  }),
  load: () => import("./notifier.ts"),
});
