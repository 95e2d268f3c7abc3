import { locale, t } from "../../preferences.ts";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";

const DAY_MS = 86_400_000;
const LENGTHS = [1, 7, 30, 90, 365];
const USUAL_LENGTH = 30;

/** Whole days in UTC, as budgets count them, ending with today. */
export function usePeriod() {
  const [chosen] = useFilter("days");
  const length = LENGTHS.find((known) => String(known) === chosen) ?? USUAL_LENGTH;
  const dayOf = (at: number) => new Date(Date.now() - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10);
  const days = Array.from({ length }, (_, at) => dayOf(at));
  const names = new Intl.DateTimeFormat(locale(), { month: "short", day: "numeric", timeZone: "UTC" });
  return {
    from: dayOf(0),
    labels: days.map((day) => names.format(new Date(day))),
    /** A chart's series, with a gap for each day that has no row. */
    seriesOf:
      <Row extends { key: string | null }>(rows: Row[]) =>
      (name: string, read: (row: Row) => number | null) => {
        const byDay = new Map(rows.map((row) => [row.key, read(row)]));
        return { name, values: days.map((day) => byDay.get(day) ?? null) };
      },
  };
}

export const PeriodFilter = () => (
  <SelectFilter
    name="days"
    fallback={String(USUAL_LENGTH)}
    label={t("Period", "时间范围")}
    options={LENGTHS.map((days) => [
      String(days),
      days === 1 ? t("Today", "今天") : t(`Last ${days} days`, `最近 ${days} 天`),
    ])}
  />
);
