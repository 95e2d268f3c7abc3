import { badgesFor } from "../../ui/badge.tsx";

/** Any other origin names a plugin, and is shown as it is. */
export const SkillOrigin = badgesFor<string>({
  "built-in": ["neutral", "Built in", "内置"],
  learned: ["success", "Learned", "学到的"],
  shared: ["accent", "The team's", "团队"],
});
