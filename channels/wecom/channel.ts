import type { Channel, ChannelHost } from "../../core/chat/channel.ts";
import { openGroupRobot } from "./group-robot.ts";
import type { SettingsOfMode, WecomSettings } from "./settings.ts";

export async function open(table: WecomSettings, host: ChannelHost): Promise<Channel> {
  const settings = table as SettingsOfMode[WecomSettings["mode"]];
  if (settings.mode === "group_robot") return openGroupRobot(settings, host);
  return (await import("./smart-robot.ts")).openSmartRobot(settings, host);
}
