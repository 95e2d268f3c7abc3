import type { Chart, Shortage } from "../../../core/tools/signs.ts";
import { DAY_MS, later, SECOND_MS } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { usageKey } from "../../inspection/recovery.ts";
import { secondsLeft, urgencyOf } from "../../inspection/shortages.ts";
import { percent } from "../../sources/toolkit/listing.ts";
import { collect } from "../coverage.ts";
import type { Fault, Material, Row } from "../sheet.ts";
import { day, span } from "../words.ts";

const DAY_SECONDS = DAY_MS / SECOND_MS;

/** Soonest first. */
export const shortagesIn = (checks: Material["checks"]) =>
  collect(checks, ({ shortages }) => shortages).sort((a, b) => secondsLeft(a) - secondsLeft(b));

export const nameOf = ({ place, resource }: Shortage, t: Translate) =>
  t(`${place} (${resource.en})`, `${place}（${resource.zh}）`);

/** A forecast of days is not good to the hour. */
export const roughly = (seconds: number, t: Translate) =>
  span(SECOND_MS * (seconds > 2 * DAY_SECONDS ? Math.round(seconds / DAY_SECONDS) * DAY_SECONDS : seconds), t);

export function shortageRow(
  shortage: Shortage & Pick<Row, "evidence">,
  { now, timeZone }: Material,
  t: Translate,
): Fault {
  const { share, trend, kind, service, evidence } = shortage;
  const key = usageKey(shortage);
  const measured = { series: [key], level: -secondsLeft(shortage) };
  const row = { key, title: nameOf(shortage, t), tone: urgencyOf(shortage), share, kind, service, measured, evidence };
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
export function remedyFor(shortage: Shortage, { now, timeZone }: Material, t: Translate): Row {
  const { kind, share, trend } = shortage;
  const cure = {
    disk: t("Free space or enlarge it", "清理或扩容"),
    memory: t("Rule out a leak, or add memory", "排查内存泄漏或增加内存"),
    cpu: t("Add CPU or spread the load", "增加 CPU 或分散负载"),
  }[kind];
  const row = { title: nameOf(shortage, t), tone: urgencyOf(shortage) };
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
export function withTrend({ chart, trend, share }: Shortage, t: Translate): Chart | undefined {
  const [history] = chart?.lines ?? [];
  const [first, last] = [history?.times[0], history?.times.at(-1)];
  if (!chart || !history || !trend?.seconds || first === undefined || last === undefined) return chart;
  const ahead = Math.min(trend.seconds, 2 * (last - first));
  const values = [share, share + ((1 - share) * ahead) / trend.seconds];
  const forecast = { label: t("Forecast", "预测"), times: [last, last + ahead], values };
  return { ...chart, lines: [{ ...history, label: t("Measured", "实测") }, forecast] };
}
