import { MessageSquare } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const chat: Area = {
  label: () => t("Chat", "对话"),
  icon: MessageSquare,
  key: "c",
  views: [{ path: "/chat", label: () => t("Chat", "对话"), load: () => import("./page.tsx") }],
};
