import type { Address, Session } from "../../api/schema.ts";
import { t } from "../../preferences.ts";

export const addressOf = ({ channel, chat, thread }: Address) => `${channel}:${chat}${thread ? `#${thread}` : ""}`;

/** Where a session is held, without the ids that only make its key unique. */
export function placeOf(key: string): string {
  const [kind, name = ""] = key.split(/[:/]/);
  if (kind === "incident") return t(`Incident #${name}`, `故障 #${name}`);
  if (kind === "schedule") return t(`Schedule ${name}`, `定时任务 ${name}`);
  if (kind === "room") return t(`Room ${name}`, `房间 ${name}`);
  if (kind === "pair") return t("Paired chats", "已配对的聊天");
  return name === "api" ? t("Console or API", "控制台或 API") : key.replace(/^chat:|\/task\/.*/g, "");
}

export function titleOf({ key, title, kind, taskId }: Pick<Session, "key" | "title"> & Partial<Session>): string {
  if (title) return title;
  if (taskId) return t(`Task T${taskId}`, `任务 T${taskId}`);
  return kind === "investigation" ? t("Investigation", "排查") : placeOf(key);
}
