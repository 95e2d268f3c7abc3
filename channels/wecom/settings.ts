import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { httpUrl, secret, text, webSocketUrl } from "../../core/config/fields.ts";
import { heartbeat } from "../kit/settings.ts";

const NEEDS = {
  long_connection: {
    bot_id: "Copy the Bot ID from the smart robot's API settings.",
    secret: "Copy the Secret from the smart robot's API settings, or name a variable that holds it in secret_env.",
  },
  group_robot: {
    webhook_url: "Copy the group robot's webhook address, or name a variable that holds it in webhook_url_env.",
  },
};

export const wecomSettings = z
  .strictObject({
    type: z.literal("wecom"),
    ...channelKeys,
    mode: z
      .enum(["long_connection", "group_robot"])
      .default("long_connection")
      .describe("A smart robot that listens and answers, or a group robot that only sends"),
    bot_id: text.optional().describe("The smart robot's Bot ID"),
    secret: secret(text).optional().describe("The smart robot's Secret"),
    bot_name: text.optional().describe("The smart robot's name; without it, a message's leading @word is the mention"),
    ws_url: webSocketUrl.default("wss://openws.work.weixin.qq.com").describe("Where the long connection goes"),
    heartbeat,
    webhook_url: secret(httpUrl).optional().describe("The group robot's webhook address, with its key"),
  })
  .superRefine((settings, context) => {
    const given: Record<string, unknown> = settings;
    for (const [key, remedy] of Object.entries(NEEDS[settings.mode])) {
      if (given[key] !== undefined) continue;
      context.addIssue({ code: "custom", path: [key], message: `is required in ${settings.mode} mode. ${remedy}` });
    }
  });

export type WecomSettings = z.output<typeof wecomSettings>;

/** The schema has already refused a table that lacks a key of its mode. */
export type SettingsOfMode = {
  [Mode in keyof typeof NEEDS]: WecomSettings & { mode: Mode } & Record<keyof (typeof NEEDS)[Mode], string>;
};
