import { Workflow } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const board: Area = {
  label: () => t("Board", "任务板"),
  icon: Workflow,
  key: "b",
  views: [
    { path: "/board", label: () => t("Board", "任务板"), load: () => import("./board.tsx") },
    { path: "/board/:id", load: () => import("./team.tsx") },
  ],
};
