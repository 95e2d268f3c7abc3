import { Link, useLocation } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData, useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Severity } from "../../shared/incident-badges.tsx";
import { TeamSwitch, teamToAsk, useTeam } from "../../shared/team-switch.tsx";
import type { Options } from "../../ui/fields.tsx";
import { Filters, SearchFilter, SelectFilter, useFilter } from "../../ui/filters.tsx";
import { count, duration } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { type Incident, Standing } from "./standing.tsx";

const DAY_MS = 86_400_000;

const columns = (): Column<Incident>[] => [
  {
    title: t("Incident", "故障"),
    cell: ({ id, title }) => (
      <>
        <span className="font-normal text-muted tabular-nums">#{id}</span> {title}
      </>
    ),
  },
  { title: t("Severity", "级别"), cell: ({ severity }) => <Severity of={severity} /> },
  { title: t("Status", "状态"), cell: (incident) => <Standing incident={incident} /> },
  { title: t("Service", "服务"), cell: ({ service }) => service && <span className="wrap-anywhere">{service}</span> },
  { title: t("Handled by", "处理人"), phone: "hidden", cell: (one) => one.assignee ?? one.acknowledgedBy },
  { title: t("Alerts", "告警数"), kind: "number", phone: "hidden", cell: ({ alertCount }) => count(alertCount) },
  {
    title: t("Lasted", "历时"),
    kind: "number",
    phone: "hidden",
    cell: ({ startedAt, resolvedAt }) =>
      resolvedAt && duration(Math.max(0, Date.parse(resolvedAt) - Date.parse(startedAt))),
  },
  { title: t("Opened", "发生时间"), kind: "number", cell: ({ openedAt }) => <Time at={openedAt} /> },
];

export default function Incidents() {
  const [q, status, severity, service, days] = [
    useFilter("q"),
    useFilter("status"),
    useFilter("severity"),
    useFilter("service"),
    useFilter("days"),
  ].map(([value]) => value || undefined);
  const team = useTeam();
  const list = useList(
    ["incidents", team, q, status, severity, service, days],
    async (cursor) => {
      const from = Number(days) > 0 ? new Date(Date.now() - Number(days) * DAY_MS).toISOString() : undefined;
      return body(
        api.GET("/api/incidents", {
          params: { query: { team: await teamToAsk(team), q, status, severity, service, from, cursor, limit: 50 } },
        }),
      );
    },
    ["incident"],
  );
  const catalogue = useData(["services"], () => body(api.GET("/api/services"))).data?.items ?? [];
  // The catalogue is optional, so the services of the incidents on show are offered too.
  const services = [service, ...catalogue.map(({ name }) => name), ...(list.data ?? []).map((one) => one.service)];
  const serviceOptions: Options = [...new Set(services)]
    .sort()
    .flatMap((name): Options => (name ? [[name, name]] : []));

  return (
    <Page title={t("Incidents", "故障")}>
      <Filters>
        <SearchFilter label={t("Search titles", "搜索标题")} />
        <TeamSwitch />
        <SelectFilter
          name="status"
          label={t("Status", "状态")}
          options={[
            ["", t("Any status", "全部状态")],
            ["open,acknowledged,stale", t("Not resolved", "未解决")],
            ["open", t("Open", "未处理")],
            ["acknowledged", t("Acknowledged", "已认领")],
            ["stale", t("Stale", "久未更新")],
            ["resolved", t("Resolved", "已解决")],
          ]}
        />
        <SelectFilter
          name="severity"
          label={t("Severity", "级别")}
          options={[
            ["", t("Any severity", "全部级别")],
            ["critical", t("Critical", "严重")],
            ["warning", t("Warning", "警告")],
            ["info", t("Info", "提示")],
          ]}
        />
        <SelectFilter
          name="service"
          label={t("Service", "服务")}
          options={[["", t("Any service", "全部服务")], ...serviceOptions]}
        />
        <SelectFilter
          name="days"
          label={t("Opened", "发生时间")}
          options={[
            ["", t("Any time", "全部时间")],
            ["1", t("Last 24 hours", "最近 24 小时")],
            ["7", t("Last 7 days", "最近 7 天")],
            ["30", t("Last 30 days", "最近 30 天")],
          ]}
        />
      </Filters>
      <Panel flush>
        <PagedTable
          list={list}
          columns={columns()}
          keyOf={({ id }) => id}
          linkOf={({ id }) => `/incidents/${id}`}
          empty={<Nothing />}
        />
      </Panel>
    </Page>
  );
}

function Nothing() {
  return useLocation().search ? (
    <Empty title={t("No incident matches.", "没有符合条件的故障。")}>
      <Link to="/incidents" className="link">
        {t("Clear the filters", "清除筛选")}
      </Link>
    </Empty>
  ) : (
    <Empty title={t("No incidents yet.", "还没有故障。")}>
      {t(
        "One opens when a source under [alert_sources] sends an alert.",
        "[alert_sources] 中的告警源发来告警时，故障会显示在这里。",
      )}
    </Empty>
  );
}
