import { useMemo } from "react";
import type { MetricChart } from "../../../api/schema.ts";
import { locale, t } from "../../../preferences.ts";
import { Chart } from "../../../ui/chart.tsx";

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
/** As a share of the chart's width: the names of marks closer than this would overlap. */
const CROWDED = 0.15;

const figure = (value: number) => value.toLocaleString(locale(), { notation: "compact", maximumSignificantDigits: 3 });

const FORMATS: Record<MetricChart["unit"], (value: number) => string> = {
  ratio: (value) => `${figure(value * 100)}%`,
  seconds: (value) => (value !== 0 && Math.abs(value) < 1 ? `${figure(value * 1000)} ms` : `${figure(value)} s`),
  per_second: (value) => `${figure(value)}/s`,
  cores: (value) => `${figure(value)} ${t("cores", "核")}`,
  number: figure,
  bytes(value) {
    const power = BYTE_UNITS.findLastIndex((_, at) => at === 0 || Math.abs(value) >= 1024 ** at);
    return `${figure(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
  },
};

function marksOn({ changedAt, onset, threshold }: MetricChart, times: number[]) {
  const moments = [
    ...changedAt.map((at) => ({ at, name: t("Change", "变更") })),
    ...(onset ? [{ at: onset, name: t("Onset", "开始") }] : []),
  ]
    .map(({ at, name }) => ({ name, xAxis: times.findIndex((time) => time * 1000 >= Date.parse(at)) }))
    .filter(({ xAxis }) => xAxis > 0);
  const apart = moments.filter(({ xAxis }, at) =>
    moments.slice(0, at).every((earlier) => Math.abs(earlier.xAxis - xAxis) > CROWDED * times.length),
  );
  return [...apart, ...(threshold === undefined ? [] : [{ name: t("Threshold", "阈值"), yAxis: threshold }])];
}

function plot(chart: MetricChart) {
  const times = [...new Set(chart.lines.flatMap((line) => line.times))].sort((a, b) => a - b);
  const clock = new Intl.DateTimeFormat(locale(), { timeStyle: "short", hourCycle: "h23" });
  return {
    categories: times.map((time) => clock.format(time * 1000)),
    series: chart.lines.map((line) => ({
      name: line.label,
      values: times.map((time) => line.values[line.times.indexOf(time)] ?? null),
    })),
    marks: marksOn(chart, times),
  };
}

export default function Metric({ chart }: { chart: MetricChart }) {
  const plotted = useMemo(() => plot(chart), [chart]);
  return <Chart label={chart.title} kind="line" format={FORMATS[chart.unit]} {...plotted} />;
}
