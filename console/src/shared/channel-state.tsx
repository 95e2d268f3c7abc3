import type { Item } from "../api/client.ts";
import { badgesFor } from "../ui/badge.tsx";

export const ChannelState = badgesFor<Item<"/api/channels">["state"]>({
  ok: ["success", "Working", "正常"],
  connecting: ["warning", "Connecting", "连接中"],
  failing: ["danger", "Failing", "故障"],
  credentials: ["danger", "Credentials refused", "凭据被拒"],
  quota: ["danger", "Quota spent", "配额用尽"],
  stopped: ["neutral", "Stopped", "已停止"],
});
