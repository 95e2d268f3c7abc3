import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Usage } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Chart } from "../../ui/chart.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { count, dollars, duration } from "../../ui/format.ts";
import { Page, Panel, Stats } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { useAskerNames } from "./askers.ts";
import { Bar } from "./bar.tsx";
import { PeriodFilter, usePeriod } from "./period.tsx";
import { costOf, spendStats } from "./spend-stats.ts";

const GROUPINGS = ["agent", "model", "person", "schedule", "day"] as const;

const latency = (ms: number | null) => (ms === null ? "–" : duration(ms));

function useUsage(by: (typeof GROUPINGS)[number]) {
  const { from } = usePeriod();
  return useData(
    ["usage", by, from],
    () => body(api.GET("/api/usage", { params: { query: { by, from, limit: 366 } } })),
    ["run"],
  );
}

function useBreakdown() {
  const [chosen] = useFilter("by");
  const by = GROUPINGS.find((known) => known === chosen) ?? "agent";
  return { by, query: useUsage(by) };
}

export default function Spending() {
  // Asked for here, so that it does not wait for the charts.
  const breakdown = useBreakdown();
  return (
    <Page
      title={t("Spending", "花费")}
      about={t("Every call to a model. Days are in UTC.", "所有模型调用，按 UTC 日期统计。")}
      actions={<PeriodFilter />}
    >
      <Loaded query={useUsage("day")}>
        {({ overall, items }) =>
          overall.calls === 0 ? (
            <Panel flush>
              <Empty title={t("No model was called in this period", "这段时间没有调用过模型")}>
                {t(
                  "Questions, investigations and schedules are all counted here.",
                  "提问、告警排查和定时任务都会计入这里。",
                )}
              </Empty>
            </Panel>
          ) : (
            <>
              <Stats
                items={[
                  ...spendStats(overall),
                  {
                    label: t("Mean latency", "平均延迟"),
                    value: latency(overall.meanMs),
                    note: t(`95% within ${latency(overall.p95Ms)}`, `95% 在 ${latency(overall.p95Ms)} 以内`),
                  },
                ]}
              />
              <Charts days={items} />
              <Breakdown {...breakdown} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Charts({ days }: { days: Usage[] }) {
  const { labels, seriesOf } = usePeriod();
  const series = seriesOf(days);
  const isEstimated = days.some(({ estimatedCalls }) => estimatedCalls > 0);
  const charts = [
    {
      label: t("Cost by day", "每日费用"),
      kind: "bar",
      format: dollars,
      series: [
        series(isEstimated ? t("Cost, partly estimated", "费用（含估算）") : t("Cost", "费用"), ({ usd }) => usd),
      ],
    } as const,
    {
      ...({ label: t("Tokens by day", "每日 token 数"), kind: "bar", format: count } as const),
      series: [
        series(t("Input", "输入"), ({ inputTokens, cachedTokens }) => inputTokens - cachedTokens),
        series(t("Cached", "缓存"), ({ cachedTokens }) => cachedTokens),
        series(t("Output", "输出"), ({ outputTokens }) => outputTokens),
      ],
    },
    {
      ...({ label: t("Latency by day", "每日延迟"), kind: "line", format: duration } as const),
      series: [series(t("Mean", "平均"), ({ meanMs }) => meanMs), series("p95", ({ p95Ms }) => p95Ms)],
    },
  ];
  return (
    <div className="grid gap-4 xl:grid-cols-3">
      {charts.map((chart) => (
        <Panel key={chart.label} title={chart.label}>
          <Chart {...chart} series={[...chart.series]} categories={labels} />
        </Panel>
      ))}
    </div>
  );
}

function Breakdown({ by, query }: ReturnType<typeof useBreakdown>) {
  const askerName = useAskerNames();
  const titles = {
    agent: t("Agent", "智能体"),
    model: t("Model", "模型"),
    person: t("Person", "人员"),
    schedule: t("Schedule", "定时任务"),
    day: t("Day", "日期"),
  };
  const nameOf = ({ key }: Usage) => (by === "person" ? askerName(key) : key.replace(/^schedule:/, ""));
  const figure = { kind: "number", phone: "labelled" } as const;
  return (
    <Panel
      flush
      title={t("Breakdown", "明细")}
      actions={
        <SelectFilter name="by" fallback="agent" label={t("Group by", "分组方式")} options={Object.entries(titles)} />
      }
    >
      <Loaded query={query}>
        {({ items, overall }) => (
          <Table
            rows={items}
            keyOf={({ key }) => key}
            columns={[
              { title: titles[by], cell: (row) => <span className="font-medium">{nameOf(row)}</span> },
              {
                title: overall.usd > 0 ? t("Share of cost", "费用占比") : t("Share of tokens", "Token 占比"),
                phone: "hidden",
                cell: ({ usd, tokens }) => <Share of={overall.usd > 0 ? usd / overall.usd : tokens / overall.tokens} />,
              },
              { ...figure, title: t("Cost", "费用"), cell: (row) => costOf(row) },
              { ...figure, title: t("Tokens", "Token 数"), cell: ({ tokens }) => count(tokens) },
              { ...figure, title: t("Calls", "调用"), cell: ({ calls }) => count(calls) },
              { ...figure, title: t("Mean latency", "平均延迟"), cell: ({ meanMs }) => latency(meanMs) },
              { ...figure, title: "p95", cell: ({ p95Ms }) => latency(p95Ms) },
            ]}
            empty={<Empty title={t("None of these called a model in this period", "这段时间没有此类调用")} />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

const Share = ({ of }: { of: number }) => (
  <span className="flex w-44 items-center gap-2 text-xs text-muted tabular-nums">
    <Bar share={of} />
    <span className="w-9 shrink-0 text-right">{Math.round(100 * of || 0)}%</span>
  </span>
);
