import { Gauge } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const overview: Area = {
  label: () => t("Overview", "概览"),
  icon: Gauge,
  key: "o",
  views: [
    { path: "/", label: () => t("Overview", "概览"), load: () => import("./overview.tsx") },
    {
      path: "/approvals",
      label: () => t("Approvals", "审批"),
      needs: "operator",
      load: () => import("./approvals.tsx"),
    },
  ],
};
