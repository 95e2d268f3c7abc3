import { Workflow } from "lucide-react";
import type { Area } from "../../app/area.ts";
import { t } from "../../app/preferences.ts";

export const board: Area = {
  label: () => t("Board", "任务板"),
  icon: Workflow,
  key: "b",
  views: [
    { path: "/board", label: () => t("Board", "任务板"), load: () => import("./board.tsx") },
    { path: "/board/:id", load: () => import("./team.tsx") },
  ],
};
