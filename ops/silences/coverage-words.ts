import { inlineCode, literal } from "../../core/chat/markdown.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, oneLine, paragraphs } from "../../core/util/text.ts";
import { type Coverage, LOOKBACK_DAYS } from "./coverage.ts";

const KINDS_SHOWN = 3;

export function describeCoverage(coverage: Coverage, t: Translate): string {
  const { alerts, outOf, isSample, firing, kinds, unknownLabels } = coverage;
  const lately = isSample
    ? t(`Of the newest ${outOf} alerts`, `最近 ${outOf} 条告警中`)
    : t(`In the last ${LOOKBACK_DAYS} days`, `过去 ${LOOKBACK_DAYS} 天里`);
  const unknown = unknownLabels.map((name) => inlineCode(clip(name, 60))).join(", ");
  const hint =
    unknown &&
    t(`No alert had the label ${unknown}. Is it spelt right?`, `没有任何告警带有标签 ${unknown}，请检查拼写。`);
  if (alerts === 0)
    return [t(`${lately} it would have covered no alert.`, `${lately}，没有告警会被它覆盖。`), hint]
      .filter(Boolean)
      .join(" ");

  const now = firing > 0 ? t(`, ${firing} still firing`, `，其中 ${firing} 条仍在触发`) : "";
  const rest = kinds.slice(KINDS_SHOWN).reduce((sum, { count }) => sum + count, 0);
  const lines = kinds.slice(0, KINDS_SHOWN).map(({ name, service, count }) => {
    const what = literal(clip(oneLine(service ? `${name} · ${service}` : name), 80));
    return count > 1 ? `${what} ×${count}` : what;
  });
  return paragraphs(
    t(
      `${lately} it would have covered ${alerts} ${alerts === 1 ? "alert" : "alerts"}${now}:`,
      `${lately}，它会覆盖 ${alerts} 条告警${now}：`,
    ),
    [...lines, ...(rest > 0 ? [t(`and ${rest} more`, `另有 ${rest} 条`)] : [])].map((line) => `- ${line}`).join("\n"),
    hint,
  );
}

/** Empty unless it is very broad. */
export function describeBreadth({ breadth, services }: Coverage, t: Translate): string {
  if (!breadth) return "";
  const why = {
    anything: t("it takes any value of its labels", "它匹配这些标签的任意值"),
    production: t("it covers a whole production environment", "它覆盖整个生产环境"),
    environment: t("it covers a whole environment for over a day", "它覆盖整个环境，且超过一天"),
    services: t(`it covers ${services} services`, `它覆盖 ${services} 个服务`),
    teams: t("it covers the alerts of several teams", "它覆盖多个团队的告警"),
    share: t("it covers most alerts", "它覆盖大部分告警"),
  }[breadth];
  return t(`This window is **very broad**: ${why}.`, `这个窗口**范围很大**：${why}。`);
}
