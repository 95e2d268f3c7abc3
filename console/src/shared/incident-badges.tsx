import type { Item } from "../api/client.ts";
import { badgesFor } from "../ui/badge.tsx";

type Incident = Item<"/api/incidents">;

export const Severity = badgesFor<Incident["severity"]>({
  critical: ["danger", "Critical", "严重"],
  warning: ["warning", "Warning", "警告"],
  info: ["neutral", "Info", "提示"],
});

export const Status = badgesFor<Incident["status"]>({
  open: ["danger", "Open", "未处理"],
  acknowledged: ["accent", "Acknowledged", "已认领"],
  resolved: ["success", "Resolved", "已解决"],
  stale: ["neutral", "Stale", "久未更新"],
});
