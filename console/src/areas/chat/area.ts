import { MessageSquare } from "lucide-react";
import type { Area } from "../../app/area.ts";
import { t } from "../../app/preferences.ts";

export const chat: Area = {
  label: () => t("Chat", "对话"),
  icon: MessageSquare,
  key: "c",
  views: [{ path: "/chat", label: () => t("Chat", "对话"), load: () => import("./page.tsx") }],
};
