import { startDingtalkEmulator } from "./dingtalk/emulator.ts";
import { startRobotEmulator } from "./dingtalk/robot-emulator.ts";
import { startDiscordEmulator } from "./discord/emulator.ts";
import type { StartEmulator } from "./emulator.ts";
import { startFeishuEmulator } from "./feishu/emulator.ts";
import { startMattermostEmulator } from "./mattermost/emulator.ts";
import { startSlackHttpEmulator, startSlackSocketEmulator } from "./slack/emulator.ts";
import { telegramEmulator } from "./telegram/emulator.ts";
import { startWebhookEmulator } from "./webhook/emulator.ts";
import { startGroupRobotEmulator } from "./wecom/group-robot-emulator.ts";
import { startSmartRobotEmulator } from "./wecom/smart-robot-emulator.ts";

/** Every way of running a channel, as the manual's table names it. */
export const MODES: Record<string, StartEmulator> = {
  "DingTalk `stream`": startDingtalkEmulator,
  "DingTalk `http`": (clock) => startDingtalkEmulator(clock, { mode: "http" }),
  "DingTalk with a card template": (clock) => startDingtalkEmulator(clock, { template: true }),
  "DingTalk `group_robot`": startRobotEmulator,
  "Feishu `long_connection`": startFeishuEmulator,
  "Feishu `http`": (clock) => startFeishuEmulator(clock, "http"),
  "Slack `socket`": startSlackSocketEmulator,
  "Slack `http`": startSlackHttpEmulator,
  "Telegram `polling`": telegramEmulator("polling"),
  "Telegram `webhook`": telegramEmulator("webhook"),
  Discord: startDiscordEmulator,
  Mattermost: startMattermostEmulator,
  "WeCom `long_connection`": startSmartRobotEmulator,
  "WeCom `group_robot`": startGroupRobotEmulator,
  Webhook: startWebhookEmulator,
};
