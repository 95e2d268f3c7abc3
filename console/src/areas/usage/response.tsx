import { api, body, type Item } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Incident, ResponseTimes } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Severity } from "../../shared/incident-badges.tsx";
import { Chart } from "../../ui/chart.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { count, duration } from "../../ui/format.ts";
import { Page, Panel, Stats } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { PeriodFilter, usePeriod } from "./period.tsx";

type Row = Item<"/api/response-times">;

const GROUPINGS = ["service", "severity", "day"] as const;

const inWords = (seconds: number | null) =>
  seconds === null ? "–" : seconds === 0 ? t("0s", "0 秒") : duration(1000 * seconds);

/** Charted in minutes, so that the axis has round ones. */
const minutesOf = (seconds: number | null) => seconds && seconds / 60;

const measures = () =>
  [
    { of: "acknowledged", title: t("Time to acknowledge", "认领用时") },
    { of: "resolved", title: t("Time to resolve", "解决用时") },
  ] as const;

function useResponseTimes(by: (typeof GROUPINGS)[number]) {
  const { from } = usePeriod();
  const load = () => body(api.GET("/api/response-times", { params: { query: { by, from, limit: 366 } } }));
  return useData(["response-times", by, from], load, ["incident"]);
}

function useBreakdown() {
  const [chosen] = useFilter("by");
  const by = GROUPINGS.find((known) => known === chosen) ?? "service";
  return { by, query: useResponseTimes(by) };
}

export default function Response() {
  // Asked for here, so that it does not wait for the charts.
  const breakdown = useBreakdown();
  return (
    <Page
      title={t("Response times", "响应时间")}
      about={t("Counted from when each incident opened. Days are in UTC.", "从每个故障开启时算起，按 UTC 日期统计。")}
      actions={<PeriodFilter />}
    >
      <Loaded query={useResponseTimes("day")}>
        {({ overall, items }) =>
          overall.incidents === 0 ? (
            <Panel flush>
              <Empty title={t("No incident opened in this period", "这段时间没有故障")} />
            </Panel>
          ) : (
            <>
              <Summary overall={overall} />
              <Charts days={items} />
              <Breakdown {...breakdown} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Summary({ overall }: { overall: ResponseTimes }) {
  const { incidents, acknowledged, resolved } = overall;
  return (
    <Stats
      items={[
        ...measures().map(({ of, title }) => {
          const slow = inWords(overall[of].p90Seconds);
          return {
            label: title,
            value: inWords(overall[of].medianSeconds),
            note: t(`Median. 90% within ${slow}`, `中位数，90% 在 ${slow} 以内`),
          };
        }),
        {
          label: t("Incidents", "故障数"),
          value: count(incidents),
          note: t(`${count(resolved.count)} resolved`, `${count(resolved.count)} 个已解决`),
        },
        {
          label: t("Acknowledged", "认领率"),
          value: `${Math.round((100 * acknowledged.count) / incidents)}%`,
          note: `${count(acknowledged.count)} / ${count(incidents)}`,
        },
      ]}
    />
  );
}

function Charts({ days }: { days: Row[] }) {
  const { labels, seriesOf } = usePeriod();
  const series = seriesOf(days);
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      {measures().map(({ of, title }) => (
        <Panel key={of} title={t(`${title}, median by day`, `每日${title}（中位数）`)}>
          <Chart
            label={title}
            kind="bar"
            categories={labels}
            format={(minutes) => inWords(Math.round(60 * minutes))}
            series={[series(title, (day) => minutesOf(day[of].medianSeconds))]}
          />
        </Panel>
      ))}
    </div>
  );
}

function Breakdown({ by, query }: ReturnType<typeof useBreakdown>) {
  const titles = { service: t("Service", "服务"), severity: t("Severity", "级别"), day: t("Day", "日期") };
  const nameOf = ({ key }: Row) =>
    by === "severity" ? (
      <Severity of={key as Incident["severity"]} />
    ) : (
      <span className="font-medium">{key ?? t("No service", "未标明服务")}</span>
    );
  const figure = { kind: "number", phone: "labelled" } as const;
  return (
    <Panel
      flush
      title={t("Breakdown", "明细")}
      actions={
        <SelectFilter name="by" fallback="service" label={t("Group by", "分组方式")} options={Object.entries(titles)} />
      }
    >
      <Loaded query={query}>
        {({ items }) => (
          <Table
            rows={items}
            keyOf={({ key }) => key ?? ""}
            columns={[
              { title: titles[by], cell: nameOf },
              { ...figure, title: t("Incidents", "故障数"), cell: ({ incidents }) => count(incidents) },
              ...measures().map(({ of, title }) => ({
                ...figure,
                title: t(`${title} (median / p90)`, `${title}（中位数 / p90）`),
                cell: (row: Row) =>
                  row[of].count > 0 ? `${inWords(row[of].medianSeconds)} / ${inWords(row[of].p90Seconds)}` : "–",
              })),
            ]}
            empty={null}
          />
        )}
      </Loaded>
    </Panel>
  );
}
