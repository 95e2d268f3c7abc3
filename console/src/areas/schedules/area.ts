import { CalendarClock } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const schedules: Area = {
  label: () => t("Schedules", "定时任务"),
  icon: CalendarClock,
  key: "t",
  views: [
    { path: "/schedules", label: () => t("Schedules", "定时任务"), load: () => import("./list.tsx") },
    { path: "/schedules/reports", label: () => t("Reports", "报告"), load: () => import("./reports.tsx") },
    { path: "/schedules/reports/:id", load: () => import("./open-report.tsx") },
    { path: "/schedules/new", needs: "operator", load: () => import("./create.tsx") },
    { path: "/schedules/:id", load: () => import("./schedule.tsx") },
    { path: "/schedules/:id/edit", needs: "operator", load: () => import("./edit.tsx") },
  ],
};
