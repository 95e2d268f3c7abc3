import { addressRule, defineService, PHONE_NUMBER } from "../kit/service.ts";
import { NUMBER_FORM, twilioSettings } from "./settings.ts";

export const twilio = defineService({
  settings: twilioSettings,
  traits: ({ ways }) => ({ ways, problemWithAddress: addressRule(PHONE_NUMBER, `Write ${NUMBER_FORM}.`) }),
  load: () => import("./notifier.ts"),
});
