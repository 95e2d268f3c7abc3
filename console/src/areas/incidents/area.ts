import { Siren } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const incidents: Area = {
  label: () => t("Incidents", "故障"),
  icon: Siren,
  key: "i",
  views: [
    { path: "/incidents", label: () => t("Incidents", "故障"), load: () => import("./list.tsx") },
    { path: "/incidents/:id", load: () => import("./incident/page.tsx") },
    { path: "/rotas", label: () => t("Rotas", "值班表"), load: () => import("./rotas/page.tsx") },
    { path: "/silences", label: () => t("Silences", "静默"), load: () => import("./silences.tsx") },
    { path: "/alert-deliveries", label: () => t("Raw deliveries", "原始推送"), load: () => import("./deliveries.tsx") },
  ],
};
