import { Settings } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const settings: Area = {
  label: () => t("Settings", "设置"),
  icon: Settings,
  key: "s",
  views: [
    { path: "/settings/channels", label: () => t("Channels", "渠道"), load: () => import("./channels.tsx") },
    { path: "/settings/sources", label: () => t("Sources", "数据源"), load: () => import("./sources.tsx") },
    { path: "/settings/tools", label: () => t("Tools", "工具"), load: () => import("./tools.tsx") },
    { path: "/settings/tools/:name", load: () => import("./playground.tsx") },
    {
      path: "/settings/people",
      label: () => t("People", "成员"),
      needs: "operator",
      load: () => import("./people.tsx"),
    },
    { path: "/settings/keys", label: () => t("Keys", "密钥"), needs: "admin", load: () => import("./keys.tsx") },
    {
      path: "/settings/audit",
      label: () => t("Audit", "审计"),
      needs: "admin",
      load: () => import("./audit.tsx"),
    },
  ],
};
