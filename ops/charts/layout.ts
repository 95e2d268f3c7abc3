import type { EChartsOption, LineSeriesOption } from "echarts";
import type { Chart } from "../../core/tools/signs.ts";
import { formatTime, MINUTE_MS } from "../../core/util/clock.ts";
import { inLanguage, type Language } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { timeTicks, valueScale } from "./axes.ts";

export interface ChartView {
  language: Language;
  timeZone: string;
  onset?: Date;
  /** Such as deploys. Like the onset, one outside the chart's time is left out. */
  marks?: { at: Date; label: string }[];
}

export const FONT = "Dutyroom Sans";

const WIDTH = 540;
/** With its axis. The picture grows for labels, so that they never squeeze it. */
const PLOT_HEIGHT = 250;
const MARGIN = 16;
const TEXT_SIZE = 15;
const ROW_HEIGHT = 21;
const HALF_POINTER = 6;
const MOST_LABELLED_MARKS = 3;
/** Told apart by the colour-blind too. Red and purple are kept for what is marked. */
const LINE_COLOURS = ["#0b6bcb", "#e69f00", "#009e73", "#56b4e9", "#3d3d3d"];
const [INK, FAINT_INK, RULE, RED, PURPLE] = ["#1c2024", "#5b6570", "#e3e6ea", "#d1242f", "#8250df"];

export function layOut(chart: Chart, { language, timeZone, onset, marks = [] }: ChartView) {
  const t = inLanguage(language);
  const timesMs = chart.lines.flatMap(({ times }) => times.map((time) => time * 1000));
  if (timesMs.length === 0) throw new Error("A chart needs at least one point.");
  const toMs = Math.max(...timesMs);
  const fromMs = Math.min(...timesMs) < toMs ? Math.min(...timesMs) : toMs - MINUTE_MS;
  const ticks = timeTicks(fromMs, toMs, timeZone);
  const values = [...chart.lines.flatMap(({ values }) => values), chart.threshold].filter(isNumber);
  const scale = valueScale(chart.unit, Math.max(0, ...values.map(Math.abs)));

  const isShown = ({ at }: { at: Date }) => at.getTime() >= fromMs && at.getTime() <= toMs;
  const newestFirst = marks.filter(isShown).sort((a, b) => b.at.getTime() - a.at.getTime());
  const moments = [
    ...(onset ? [{ at: onset, label: t("Onset", "异常开始"), colour: RED }].filter(isShown) : []),
    ...newestFirst.map(({ at, label }, rank) => ({
      at,
      label: rank < MOST_LABELLED_MARKS ? label : "",
      colour: PURPLE,
    })),
  ];
  const labelRows = moments.filter(({ label }) => label).length;
  const plotTop = 72 + labelRows * ROW_HEIGHT;
  const legend = legendOf(chart, plotTop + PLOT_HEIGHT + 14);

  const option: EChartsOption = {
    animation: false,
    backgroundColor: "#ffffff",
    color: LINE_COLOURS,
    textStyle: { fontFamily: FONT },
    title: {
      text: oneLine(chart.title[language]),
      subtext: describePeriod(fromMs, toMs, timeZone),
      left: MARGIN,
      top: 12,
      padding: 0,
      itemGap: 7,
      textStyle: { ...fitted(20, WIDTH - 2 * MARGIN), fontWeight: "normal" },
      subtextStyle: { color: FAINT_INK, fontSize: TEXT_SIZE },
    },
    graphic: legend.elements,
    grid: { left: MARGIN, right: 30, top: plotTop, height: PLOT_HEIGHT, containLabel: true },
    xAxis: {
      type: "value",
      min: fromMs,
      max: toMs,
      splitLine: { show: false },
      axisLine: { onZero: false, lineStyle: { color: FAINT_INK } },
      axisTick: { customValues: [...ticks.keys()] },
      axisLabel: {
        customValues: [...ticks.keys()],
        // echarts also measures ticks of its own, and would leave no room under the axis for an empty label.
        formatter: (timeMs: number) => ticks.get(timeMs) ?? " ",
        color: FAINT_INK,
        fontSize: TEXT_SIZE,
      },
    },
    yAxis: {
      type: "value",
      splitNumber: 4,
      axisLine: { show: false },
      axisTick: { show: false },
      splitLine: { lineStyle: { color: RULE } },
      axisLabel: { formatter: scale.show, color: FAINT_INK, fontSize: TEXT_SIZE },
    },
    series: [
      ...chart.lines.map((line, rank) => dataLine(line, rank, scale.size)),
      ...[chart.threshold].filter(isNumber).map((threshold) => {
        const level = threshold / scale.size;
        return thresholdLine(
          level,
          `${t("Threshold", "阈值")} ${scale.show(Number(level.toPrecision(4)))}`,
          fromMs,
          toMs,
        );
      }),
      ...moments.map((moment, row) => {
        const isLate = moment.at.getTime() > (fromMs + toMs) / 2;
        return momentLine(moment, labelRows - 1 - row, isLate);
      }),
    ],
  };
  return { option, width: WIDTH, height: legend.bottom };
}

const isNumber = (value: unknown): value is number => Number.isFinite(value);

const fitted = (fontSize: number, width: number) => ({ color: INK, fontSize, width, overflow: "truncate" as const });

/** "2026-03-01 09:00 – 09:30 GMT+8". What the two ends share is said once. */
function describePeriod(fromMs: number, toMs: number, timeZone: string): string {
  const [fromDay, fromTime, fromZone] = formatTime(new Date(fromMs), timeZone).split(" ");
  const [toDay, toTime, toZone] = formatTime(new Date(toMs), timeZone).split(" ");
  const words = [fromDay, fromTime, fromZone !== toZone && fromZone, "–", toDay !== fromDay && toDay, toTime, toZone];
  return words.filter(Boolean).join(" ");
}

function dataLine({ times, values }: Chart["lines"][number], rank: number, unitSize: number): LineSeriesOption {
  const data = times.map((time, at) => {
    const value = values[at];
    // A point between two gaps has no line to show it.
    const isAlone = !isNumber(values[at - 1]) && !isNumber(values[at + 1]);
    return { value: [time * 1000, isNumber(value) ? value / unitSize : "-"], symbol: isAlone ? "circle" : "none" };
  });
  return { type: "line", data, symbolSize: 6, lineStyle: { width: rank === 0 ? 2.5 : 1.8 }, z: 20 - rank };
}

/** A series rather than a mark, so that the axis reaches it. */
function thresholdLine(level: number, label: string, fromMs: number, toMs: number): LineSeriesOption {
  const style = { color: RED, fontSize: TEXT_SIZE, textBorderColor: "#ffffff", textBorderWidth: 4 };
  return {
    type: "line",
    z: 30,
    symbolSize: 0,
    lineStyle: { color: RED, width: 1.2, type: "dashed" },
    data: [
      { value: [fromMs, level], label: { ...style, show: true, position: [4, 5], formatter: () => label } },
      [toMs, level],
    ],
  };
}

/** Each label has a row of its own above the plot, since a deploy and the onset are often seconds apart. */
function momentLine(
  { at, label, colour }: { at: Date; label: string; colour: string },
  row: number,
  isLate: boolean,
): LineSeriesOption {
  const text = clip(oneLine(label), 26);
  return {
    type: "line",
    markLine: {
      symbol: "none",
      data: [{ xAxis: at.getTime() }],
      lineStyle: { color: colour, width: 1.5, type: colour === RED ? "solid" : "dotted" },
      label: {
        show: Boolean(text),
        formatter: () => (isLate ? `${text} ▼` : `▼ ${text}`),
        align: isLate ? "right" : "left",
        offset: [isLate ? HALF_POINTER : -HALF_POINTER, -row * ROW_HEIGHT],
        distance: 2,
        color: colour,
        fontSize: TEXT_SIZE,
      },
    },
  };
}

/** In fixed rows, so that its height is known before anything is drawn. */
function legendOf({ lines }: Chart, top: number) {
  const columns = lines.every(({ label }) => label.length <= 26) ? 2 : 1;
  const columnWidth = (WIDTH - 2 * MARGIN) / columns;
  const bottom = top + Math.ceil(lines.length / columns) * ROW_HEIGHT + 8;
  const elements = lines.flatMap(({ label }, at) => {
    const x = MARGIN + (at % columns) * columnWidth;
    const y = top + Math.floor(at / columns) * ROW_HEIGHT;
    const style = { ...fitted(TEXT_SIZE, columnWidth - 30), text: oneLine(label), fontFamily: FONT, fill: INK };
    return [
      { type: "rect", shape: { x, y: y + 4, width: 16, height: 5, r: 2 }, style: { fill: LINE_COLOURS[at] } },
      { type: "text", x: x + 22, y, style },
    ];
  });
  return { elements, bottom };
}
