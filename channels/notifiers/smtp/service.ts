import { addressRule, defineService } from "../kit/service.ts";
import { MAILBOX, smtpSettings } from "./settings.ts";

export const smtp = defineService({
  settings: smtpSettings,
  traits: () => ({
    ways: ["email"],
    problemWithAddress: addressRule(MAILBOX, "Write one address and no name, such as alice@example.com."),
  }),
  load: () => import("./notifier.ts"),
});
