import { ChartColumn } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const usage: Area = {
  label: () => t("Usage", "用量"),
  icon: ChartColumn,
  key: "u",
  views: [
    { path: "/usage", label: () => t("Spending", "花费"), needs: "admin", load: () => import("./spending.tsx") },
    { path: "/usage/budgets", label: () => t("Budgets", "预算"), needs: "admin", load: () => import("./budgets.tsx") },
    { path: "/usage/response", label: () => t("Response times", "响应时间"), load: () => import("./response.tsx") },
  ],
};
