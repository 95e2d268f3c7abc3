import { GraduationCap } from "lucide-react";
import { t } from "../../preferences.ts";
import type { Area } from "../area.ts";

export const learning: Area = {
  label: () => t("Learning", "学习"),
  icon: GraduationCap,
  key: "l",
  views: [
    { path: "/learning", label: () => t("Lessons", "经验"), load: () => import("./lessons.tsx") },
    { path: "/learning/lessons/:id", load: () => import("./lesson.tsx") },
    { path: "/learning/skills", label: () => t("Skills", "技能"), load: () => import("./skills.tsx") },
    { path: "/learning/skills/:name", load: () => import("./skill.tsx") },
    { path: "/learning/memory", label: () => t("Memory", "记忆"), load: () => import("./memory.tsx") },
    {
      path: "/learning/plugins",
      label: () => t("Plugins", "插件"),
      needs: "admin",
      load: () => import("./plugins.tsx"),
    },
    { path: "/learning/plugins/:name", needs: "admin", load: () => import("./plugin.tsx") },
  ],
};
