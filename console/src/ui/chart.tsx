import { BarChart, LineChart } from "echarts/charts";
import { GridComponent, LegendComponent, MarkLineComponent, TooltipComponent } from "echarts/components";
import { init, use as register } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useEffect, useRef } from "react";
import { usePreferences } from "../preferences.ts";

register([BarChart, LineChart, GridComponent, LegendComponent, MarkLineComponent, TooltipComponent, CanvasRenderer]);

/** Legible on both themes. */
const COLOURS = ["#6d6af0", "#1fa99a", "#e0952b", "#dd5f86", "#4f9de8", "#8f98ab"];
const MOST_DOTS = 31;
const PIXELS_PER_LABEL = 90;
const LEVEL_LABEL = { position: "insideStartTop" };

interface Props {
  /** What it shows, for those who cannot see it. */
  label: string;
  kind: "bar" | "line";
  categories: string[];
  /** Bars are stacked. */
  series: { name: string; values: (number | null)[] }[];
  format(value: number): string;
  /** Dashed lines, upright at a category's index or level with a value. Their names are our own words. */
  marks?: ({ name: string } & ({ xAxis: number } | { yAxis: number }))[];
}

export function Chart({ label, kind, categories, series, format, marks }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const { theme } = usePreferences();
  useEffect(() => {
    if (!element.current) return;
    const { color, borderColor, backgroundColor, fontFamily } = getComputedStyle(element.current);
    const labels = element.current.clientWidth / PIXELS_PER_LABEL;
    const chart = init(element.current);
    chart.setOption({
      animation: false,
      color: COLOURS,
      textStyle: { fontFamily },
      grid: { left: 0, right: 8, top: marks?.length ? 24 : 8, bottom: series.length > 1 ? 48 : 0 },
      legend: {
        show: series.length > 1,
        type: "scroll",
        bottom: 0,
        icon: "circle",
        itemWidth: 10,
        textStyle: { color },
      },
      tooltip: {
        // Drawn on the canvas, so that a name is never treated as HTML.
        ...{
          renderMode: "richText",
          trigger: "axis",
          confine: true,
          backgroundColor,
          borderColor,
          textStyle: { color },
        },
        valueFormatter: (value: unknown) => (typeof value === "number" ? format(value) : "–"),
      },
      xAxis: {
        type: "category",
        data: categories,
        axisLabel: { color, interval: Math.ceil(categories.length / labels) - 1, hideOverlap: true },
        axisLine: { lineStyle: { color: borderColor } },
      },
      yAxis: {
        splitNumber: 3,
        axisLabel: { color, formatter: format },
        splitLine: { lineStyle: { color: borderColor } },
      },
      series: series.map(({ name, values }, at) => ({
        ...{ name, type: kind, data: values, barMaxWidth: 28 },
        stack: kind === "bar" ? "total" : undefined,
        showSymbol: values.filter((value) => value !== null).length <= MOST_DOTS,
        showAllSymbol: true,
        markLine: {
          data: at === 0 ? marks?.map((mark) => ("yAxis" in mark ? { ...mark, label: LEVEL_LABEL } : mark)) : [],
          silent: true,
          symbol: "none",
          precision: -1,
          lineStyle: { color },
          label: { color, formatter: "{b}" },
        },
      })),
    });
    const resizing = new ResizeObserver(() => chart.resize());
    resizing.observe(element.current);
    return () => {
      resizing.disconnect();
      chart.dispose();
    };
  }, [kind, categories, series, format, marks, theme]);
  return <div ref={element} role="img" aria-label={label} className="h-56 bg-surface text-muted" />;
}
