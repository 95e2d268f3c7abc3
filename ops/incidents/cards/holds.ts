import type { Translate } from "../../../core/util/language.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import type { Hold } from "../tables.ts";

/** Plain text. */
export function describeHold(hold: Hold, t: Translate): string {
  if (hold.kind === "muted") return t(`muted by the route ${hold.route}`, `路由 ${hold.route} 处于免打扰时段`);
  const by = clip(oneLine(hold.by), 80);
  return t(`inhibited by ${by} (rule ${hold.rule})`, `被 ${by} 抑制（规则 ${hold.rule}）`);
}
