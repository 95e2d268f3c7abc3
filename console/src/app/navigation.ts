import { matchPath, useLocation } from "react-router";
import { hasRole, useMe } from "../api/me.ts";
import { board } from "../areas/board/area.ts";
import { chat } from "../areas/chat/area.ts";
import { incidents } from "../areas/incidents/area.ts";
import { learning } from "../areas/learning/area.ts";
import { overview } from "../areas/overview/area.ts";
import { schedules } from "../areas/schedules/area.ts";
import { sessions } from "../areas/sessions/area.ts";
import { settings } from "../areas/settings/area.ts";
import { usage } from "../areas/usage/area.ts";
import { t } from "../preferences.ts";

export const GROUPS = [
  { label: () => t("On call", "值班"), areas: [overview, incidents, chat] },
  { label: () => t("Assistant", "助手"), areas: [sessions, board, schedules, learning] },
  { label: () => t("Manage", "管理"), areas: [usage, settings] },
];

/** The groups as the reader may see them. */
export function useNavigation() {
  const { role } = useMe();
  const { pathname } = useLocation();
  return GROUPS.map(({ label, areas }) => ({
    label: label(),
    areas: areas.flatMap(({ label, icon, key, views }) => {
      const tabs = views.flatMap(({ path, label, needs }) =>
        label && hasRole(role, needs) ? { path, label: label() } : [],
      );
      const isCurrent = views.some(({ path }) => matchPath(path, pathname));
      return tabs[0] ? { label: label(), icon, key, path: tabs[0].path, tabs, isCurrent } : [];
    }),
  })).filter(({ areas }) => areas.length > 0);
}

export const useAreas = () => useNavigation().flatMap(({ areas }) => areas);
