import { addressRule, defineService, PHONE_NUMBER } from "../kit/service.ts";
import { aliyunSettings } from "./settings.ts";

export const aliyun = defineService({
  settings: aliyunSettings,
  traits: (table) => ({
    ways: (["sms", "call"] as const).filter((way) => table[way]),
    problemWithAddress: addressRule(
      PHONE_NUMBER,
      "Write a number with its country code and no spaces, such as +8613800000000.",
    ),
  }),
  load: () => import("./notifier.ts"),
});
