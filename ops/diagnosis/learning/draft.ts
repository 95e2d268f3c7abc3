import { stringify as toToml } from "smol-toml";
import { stringify as toYaml } from "yaml";
import { codeBlock, inlineCode } from "../../../core/chat/markdown.ts";
import type { PlannedCall } from "../../../core/checks/batches.ts";
import { english, type Translate } from "../../../core/util/language.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { formatMatcher } from "../../labels/matchers.ts";
import type { Condition } from "../playbooks/load.ts";

/** What an incident taught. */
export interface Teaching {
  incident: number;
  alertName: string;
  cause: string;
  fix?: string;
  remedy?: PlannedCall;
  /** `saw` is the result during the incident. */
  checks: (PlannedCall & { shows?: Condition; saw: string })[];
}

const LONGEST_EXAMPLE = 500;

/** It fits the rule for a skill's name. */
export function nameFor({ alertName, incident }: Teaching): string {
  const words =
    alertName
      .replace(/([a-z])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .slice(0, 40)
      .match(/[a-z\d]+/g) ?? [];
  return ["learned", ...words, incident].join("-");
}

export const showCall = ({ tool, args }: PlannedCall): string =>
  [
    tool,
    ...Object.entries(args).map(
      ([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`,
    ),
  ].join(" ");

/** Plain text. */
export function showCondition({ above, below, contains, sign }: Condition, t: Translate): string {
  if (above !== undefined) return t(`is above ${above}`, `高于 ${above}`);
  if (below !== undefined) return t(`is below ${below}`, `低于 ${below}`);
  if (contains) return t(`says "${contains}"`, `包含“${contains}”`);
  return sign ? t(`reports ${sign}`, `报告 ${sign}`) : t("finds anything", "有结果");
}

/** With no check that tells trouble from health, it gathers evidence and blames nothing. */
export function draftPlaybook({ incident, alertName, cause, fix, remedy, checks }: Teaching): string {
  return toToml({
    matchers: [formatMatcher({ name: "alertname", operator: "=", value: alertName })],
    checks: checks.map(({ tool, args, shows }) => ({ tool, args, shows })),
    cause: checks.some(({ shows }) => shows) ? { says: cause, incident, fix, remedy } : undefined,
  });
}

export function draftSkill(name: string, { incident, alertName, cause, fix, checks }: Teaching): string {
  const description = clip(oneLine(`When ${alertName} fires. In incident #${incident} the cause was: ${cause}`), 250);
  const steps = checks.map(({ shows, saw, ...check }) => {
    const rule = shows
      ? `The cause is present when this ${showCondition(shows, english)}.`
      : "It is not known how this looks in health, so judge it with care.";
    return `${inlineCode(showCall(check))}\n\n${rule} It then gave:\n\n${codeBlock(clip(saw, LONGEST_EXAMPLE))}`;
  });
  const parts = [
    `---\n${toYaml({ name, description }, { lineWidth: 0 })}---`,
    `## Cause in #${incident}\n\n${cause}`,
    "## Checks\n\nFill in anything like {service} from the present alert. If a check looks healthy, the cause is another.",
    ...steps,
    `## Fix\n\n${fix ?? "None was recorded."}\n\nA change needs people's approval as ever.`,
  ];
  return `${parts.join("\n\n")}\n`;
}
