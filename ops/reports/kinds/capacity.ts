import type { Check } from "../../../core/checks/batches.ts";
import { type Clock, DAY_MS, later, SECOND_MS } from "../../../core/clock.ts";
import type { Translate } from "../../../core/language.ts";
import type { Chart, Shortage } from "../../../core/signs.ts";
import type { OpsConfig } from "../../config.ts";
import { percent } from "../../inspection/listing.ts";
import { collect, coverageOf, isOf, noteOn, outlooksOf } from "../coverage.ts";
import { type Concern, isWrong, type Material, type ReportKind, type Row, type Tone, worstTone } from "../sheet.ts";
import { day, said, sentences, span } from "../words.ts";
import { distinct } from "./signs.ts";
import { hostName, isOfHost, keyOf, usageRows } from "./usage.ts";

const DAY_SECONDS = DAY_MS / SECOND_MS;
const [URGENT_DAYS, SOON_DAYS] = [7, 30];
const MOST_CHARTS = 6;
const MOST_FULLEST = 10;

const CHECKS: Check[] = [
  { tool: "capacity_forecast", args: { range: "14d" } },
  { tool: "capacity_advice", args: { range: "7d" } },
  { tool: "capacity_utilisation", args: { range: "7d" } },
  { tool: "host_disk", args: {} },
  { tool: "host_memory", args: {} },
];

const secondsLeft = ({ trend }: Shortage) => trend?.seconds ?? 0;

export function capacityReport(config: OpsConfig, clock: Clock): ReportKind {
  return {
    firstPeriodMs: 7 * DAY_MS,
    checks: () => CHECKS,
    async gather(material) {
      const { checks } = material;
      const shortages = collect(checks, ({ shortages }) => shortages).sort((a, b) => secondsLeft(a) - secondsLeft(b));
      const soon = shortages.filter((shortage) => isWrong(toneOf(shortage)));
      const advice = collect(checks, ({ advice }) => advice);
      const forecasts = checks.filter((check) => isOf(check, "capacity_forecast"));
      const hasForecast = forecasts.some(({ outcome }) => outcome.status === "ok");
      const sources = outlooksOf(config, clock, CHECKS);

      return (t) => {
        const host = checks.filter(isOfHost).map(({ tool }) => tool);
        const coverage = coverageOf(
          checks,
          [...sources, ...(host.length > 0 ? [{ name: hostName(t), tools: host }] : [])],
          t,
        );
        const ending = shortages.map((shortage) => ({
          ...shortageRow(shortage, material, t),
          evidence: shortage.evidence,
        }));
        const fullest = usageRows(checks, t);
        const resizing = advice.map(
          ({ direction, subject, says, evidence }): Concern => ({
            // A workload can be short of both CPU and memory, which the advice's first word tells apart.
            ...{
              key: `${direction} ${subject} ${says.en.split(" ")[0]}`,
              title: subject,
              detail: said(says, t),
              evidence,
            },
            ...(direction === "grow"
              ? { tone: "warning", value: t("grow", "扩容") }
              : { tone: "info", value: t("shrink", "缩容") }),
          }),
        );
        const unforecast = fullest.filter(({ key }) => !ending.some((row) => row.key === key && isWrong(row.tone)));
        const needs = distinct([...ending, ...unforecast, ...resizing].filter(({ tone }) => isWrong(tone)));
        const concerns = [...needs, ...coverage.gaps];
        const [well, absent] = [
          t("Nothing is on course to run out.", "按当前趋势，没有资源会耗尽。"),
          t("A forecast needs a Prometheus with node or container metrics.", "预测需要含主机或容器指标的 Prometheus。"),
        ];
        const adviceRows = [...soon.map((shortage) => remedyFor(shortage, material, t)), ...resizing];
        const adviceNote = noteOn(
          checks.filter((check) => isOf(check, "capacity_advice")),
          adviceRows.length > 0
            ? {}
            : { well: t("Nothing needs resizing.", "无需调整规格。"), absent: t("None.", "无。") },
          t,
        );
        const count = (direction: string) => String(advice.filter((one) => one.direction === direction).length);
        return {
          title: t("Capacity report", "容量报告"),
          tone: worstTone([...concerns, { tone: hasForecast ? "ok" : "unknown" }]),
          verdict: sentences(
            [
              verdictOf(soon, needs.length, hasForecast, t),
              coverage.caveat,
              !hasForecast && !coverage.caveat && absent,
            ],
            t,
          ),
          figures: hasForecast
            ? [
                { label: t(`Out within ${SOON_DAYS} days`, `${SOON_DAYS} 天内耗尽`), value: String(soon.length) },
                { label: t("Out later", "更晚耗尽"), value: String(shortages.length - soon.length) },
                { label: t("To grow", "建议扩容"), value: count("grow") },
                { label: t("To shrink", "建议缩容"), value: count("shrink") },
              ]
            : [],
          concerns,
          sections: [
            {
              title: t("What runs out when", "何时耗尽"),
              rows: ending,
              note: noteOn(forecasts, { well: ending.length === 0 ? well : undefined, absent }, t),
              charts: shortages.flatMap((shortage) => withTrend(shortage, t) ?? []).slice(0, MOST_CHARTS),
            },
            { title: t("Advice", "建议"), rows: adviceRows, note: adviceNote },
            {
              title: t("Fullest now", "当前使用率最高"),
              rows: fullest.slice(0, MOST_FULLEST).map((row) => (row.tone === "ok" ? { ...row, tone: "info" } : row)),
            },
            ...coverage.sections,
          ],
        };
      };
    },
  };
}

function toneOf(shortage: Shortage): Tone {
  const days = secondsLeft(shortage) / DAY_SECONDS;
  return days <= URGENT_DAYS ? "critical" : days <= SOON_DAYS ? "warning" : "info";
}

const nameOf = ({ place, resource }: Shortage, t: Translate) =>
  t(`${place} (${resource.en})`, `${place}（${resource.zh}）`);

/** A forecast of days is not good to the hour. */
const roughly = (seconds: number, t: Translate) =>
  span(SECOND_MS * (seconds > 2 * DAY_SECONDS ? Math.round(seconds / DAY_SECONDS) * DAY_SECONDS : seconds), t);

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

function shortageRow(shortage: Shortage, { now, timeZone }: Material, t: Translate): Concern {
  const { share, trend } = shortage;
  const row = { key: keyOf(shortage), title: nameOf(shortage, t), tone: toneOf(shortage), share };
  const used = percent(share, 2);
  if (!trend) return { ...row, value: t("full", "已满"), detail: t(`${used} now`, `当前 ${used}`) };
  const dateIn = (seconds: number) => day(later(now, seconds * SECOND_MS), timeZone);
  const [pace, left, earliest] = [percent(trend.perDay, 2), roughly(trend.seconds, t), dateIn(trend.earliestSeconds)];
  const latest = trend.latestSeconds === null ? t("never", "可能不会耗尽") : dateIn(trend.latestSeconds);
  const when = earliest === latest ? earliest : `${earliest} – ${latest}`;
  return {
    ...row,
    value: t(`${left} left`, `剩余 ${left}`),
    detail: t(`${used} now, +${pace} a day; full ${when}`, `当前 ${used}，每天 +${pace}；预计 ${when} 耗尽`),
  };
}

/** Enough to last a quarter at the present pace. */
function remedyFor(shortage: Shortage, { now, timeZone }: Material, t: Translate): Row {
  const { kind, share, trend } = shortage;
  const cure = {
    disk: t("Free space or enlarge it", "清理或扩容"),
    memory: t("Rule out a leak, or add memory", "排查内存泄漏或增加内存"),
    cpu: t("Add CPU or spread the load", "增加 CPU 或分散负载"),
  }[kind];
  const row = { title: nameOf(shortage, t), tone: toneOf(shortage) };
  if (!trend) return { ...row, value: t("now", "立即"), detail: t(`${cure}.`, `${cure}。`) };
  const by = day(later(now, trend.earliestSeconds * SECOND_MS), timeZone);
  const size = Math.ceil(10 * (share + 90 * trend.perDay)) / 10;
  return {
    ...row,
    value: t(`before ${by.slice(5)}`, `${by.slice(5)} 前`),
    detail: t(
      `${cure}. At this pace, 90 days take ${size}× its present size.`,
      `${cure}。照此速度，支撑 90 天需要现有容量的 ${size} 倍。`,
    ),
  };
}

/** The history, and a line on towards the limit for at most twice as long. */
function withTrend({ chart, trend, share }: Shortage, t: Translate): Chart | undefined {
  const [history] = chart?.lines ?? [];
  const [first, last] = [history?.times[0], history?.times.at(-1)];
  if (!chart || !history || !trend?.seconds || first === undefined || last === undefined) return chart;
  const ahead = Math.min(trend.seconds, 2 * (last - first));
  const values = [share, share + ((1 - share) * ahead) / trend.seconds];
  const forecast = { label: t("Forecast", "预测"), times: [last, last + ahead], values };
  return { ...chart, lines: [{ ...history, label: t("Measured", "实测") }, forecast] };
}
