import type { PlannedCall } from "../../../core/checks/batches.ts";
import type { Shortage } from "../../../core/tools/signs.ts";
import { type Clock, DAY_MS } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { FORECAST, SOON_DAYS, secondsLeft, urgencyOf } from "../../inspection/shortages.ts";
import type { SourcesConfig } from "../../sources/registry.ts";
import { collect, coverageOf, isOf, noteOn, outlooksOf } from "../coverage.ts";
import { follow } from "../following.ts";
import { type Fault, isWrong, type Material, type ReportKind, withoutForeign, worstTone } from "../sheet.ts";
import { firstOf, said, sentences, titlesOf } from "../words.ts";
import { cutSection, unseenSections } from "./sections.ts";
import { nameOf, remedyFor, roughly, shortageRow, shortagesIn, withTrend } from "./shortages.ts";
import { distinct } from "./signs.ts";
import { hostName, isOfHost, usageCount, usageRows } from "./usage.ts";

const MOST_CHARTS = 6;
const MOST_FULLEST = 10;
const MOST_NAMED = 3;

const CHECKS: PlannedCall[] = [
  FORECAST,
  { tool: "capacity_advice", args: { range: "7d" } },
  { tool: "capacity_utilisation", args: { range: "7d" } },
  { tool: "host_disk", args: {} },
  { tool: "host_memory", args: {} },
];

export function capacityReport(config: SourcesConfig, clock: Clock): ReportKind {
  return {
    firstPeriodMs: 7 * DAY_MS,
    checks: () => CHECKS,
    async gather(material) {
      const { checks } = material;
      const shortages = withoutForeign(material, shortagesIn(checks));
      const soon = shortages.filter((shortage) => isWrong(urgencyOf(shortage)));
      const forecasts = checks.filter((check) => isOf(check, FORECAST.tool));
      const hasForecast = forecasts.some(({ outcome }) => outcome.status === "ok");
      const sources = outlooksOf(config, clock, CHECKS);

      return (t) => {
        const host = checks.filter(isOfHost).map(({ tool }) => tool);
        const coverage = coverageOf(
          checks,
          [...sources, ...(host.length > 0 ? [{ name: hostName(t), tools: host }] : [])],
          t,
        );
        const ending = shortages.map((shortage) => shortageRow(shortage, material, t));
        const [fullest, resizing] = [withoutForeign(material, usageRows(checks, t)), adviceIn(checks, t)];
        const found = [...ending, ...fullest, ...resizing].filter(({ tone }) => isWrong(tone));
        const { faults, followed, outcomes } = follow(found, material, t);
        const unseen = distinct(faults).filter(({ tone }) => tone === "unknown");
        const concerns = [...coverage.gaps, ...distinct(faults)];
        const [well, absent] = [
          t("Nothing that was measured is on course to run out.", "按当前趋势，已测量的资源均不会耗尽。"),
          t("A forecast needs a Prometheus with node or container metrics.", "预测需要含主机或容器指标的 Prometheus。"),
        ];
        const adviceRows = [...soon.map((shortage) => remedyFor(shortage, material, t)), ...resizing];
        const adviceNote = noteOn(
          checks.filter((check) => isOf(check, "capacity_advice")),
          adviceRows.length > 0
            ? {}
            : {
                well: t("Nothing that was measured needs resizing.", "已测量的资源无需调整规格。"),
                absent: t("None.", "无。"),
              },
          t,
        );
        const toGrow = resizing.filter(({ tone }) => isWrong(tone)).length;
        const lost = firstOf(titlesOf(unseen), MOST_NAMED, t);
        return {
          title: t("Capacity report", "容量报告"),
          tone: worstTone([...concerns, { tone: hasForecast ? "ok" : "unknown" }]),
          verdict: sentences(
            [
              verdictOf(soon, distinct(found).length, hasForecast, t),
              lost && t(`No longer measured: ${lost}.`, `已无法测量：${lost}。`),
              coverage.caveat,
              !hasForecast && !coverage.caveat && absent,
            ],
            t,
          ),
          figures: hasForecast
            ? [
                { label: t(`Out within ${SOON_DAYS} days`, `${SOON_DAYS} 天内耗尽`), value: String(soon.length) },
                { label: t("Out later", "更晚耗尽"), value: String(shortages.length - soon.length) },
                { label: t("To grow", "建议扩容"), value: String(toGrow) },
                { label: t("To shrink", "建议缩容"), value: String(resizing.length - toGrow) },
              ]
            : [],
          ...{ concerns, followed, outcomes: { ...outcomes, ...coverage.outcomes } },
          sections: [
            cutSection(
              {
                title: t("What runs out when", "何时耗尽"),
                rows: ending,
                note: noteOn(forecasts, { well: ending.length === 0 ? well : undefined, absent }, t),
                charts: shortages.flatMap((shortage) => withTrend(shortage, t) ?? []).slice(0, MOST_CHARTS),
              },
              t,
            ),
            ...unseenSections(unseen, t),
            cutSection({ title: t("Advice", "建议"), rows: adviceRows, note: adviceNote }, t),
            cutSection(
              {
                title: t("Fullest now", "当前使用率最高"),
                rows: fullest.map((row) => (row.tone === "ok" ? { ...row, tone: "info" } : row)),
              },
              t,
              { most: MOST_FULLEST, total: usageCount(checks, ["disk", "memory", "cpu"]) },
            ),
            ...coverage.sections,
          ],
        };
      };
    },
  };
}

const adviceIn = (checks: Material["checks"], t: Translate): Fault[] =>
  collect(checks, ({ advice }) => advice).map(({ direction, subject, series, says, evidence }) => ({
    ...{ key: `${direction} ${series}`, title: subject, detail: said(says, t), evidence },
    measured: { series: [series], level: 1 },
    ...(direction === "grow"
      ? { tone: "warning", value: t("grow", "扩容") }
      : { tone: "info", value: t("shrink", "缩容") }),
  }));

function verdictOf([first, ...others]: Shortage[], needs: number, hasForecast: boolean, t: Translate): string {
  if (first) {
    const [name, left] = [nameOf(first, t), roughly(secondsLeft(first), t)];
    const worst = first.trend
      ? t(`${name} runs out in about ${left}.`, `${name}约 ${left}后耗尽。`)
      : t(`${name} has run out.`, `${name}已耗尽。`);
    const more = t(
      `${others.length} more within ${SOON_DAYS} days.`,
      `另有 ${others.length} 项将在 ${SOON_DAYS} 天内耗尽。`,
    );
    return sentences([worst, others.length > 0 && more], t);
  }
  if (!hasForecast) return t("There is no forecast.", "无法预测。");
  const calm = t(
    `Nothing that was measured runs out within ${SOON_DAYS} days.`,
    `已测量的资源 ${SOON_DAYS} 天内均不会耗尽。`,
  );
  return sentences([calm, needs > 0 && t(`Short of room: ${needs}.`, `${needs} 项余量不足。`)], t);
}
