import { History } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const sessions: Area = {
  label: () => t("Sessions", "会话"),
  icon: History,
  key: "r",
  views: [
    { path: "/sessions", label: () => t("Sessions", "会话"), load: () => import("./list.tsx") },
    { path: "/sessions/search", label: () => t("Search", "搜索"), load: () => import("./search.tsx") },
    { path: "/sessions/documents/:id", load: () => import("./document.tsx") },
    { path: "/sessions/:id", load: () => import("./session.tsx") },
  ],
};
