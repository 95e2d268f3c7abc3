import { Link } from "react-router";
import { api, body, type Item } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { dateTime } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { PlanWindow } from "./plan-window.tsx";

type Silence = Item<"/api/silences">;

const Scope = ({ matchers, incidentId, alerts = [], alertCount = 0 }: Silence) =>
  matchers ? (
    <code className="text-xs whitespace-pre-wrap wrap-anywhere">{matchers.join(", ")}</code>
  ) : (
    <Link to={`/incidents/${incidentId}`} className="link">
      #{incidentId} {alerts.map((labels) => `{${labels}}`).join(" ")}
      {alertCount > alerts.length && t(` and ${alertCount - alerts.length} more`, ` 等 ${alertCount} 条`)}
    </Link>
  );

const columns = (): Column<Silence>[] => [
  { title: t("Covers", "范围"), cell: (silence) => <Scope {...silence} /> },
  { title: t("Reason", "原因"), cell: ({ reason }) => reason && <span className="wrap-anywhere">{reason}</span> },
  { title: t("By", "创建人"), phone: "labelled", cell: ({ createdBy }) => createdBy },
  { title: t("Starts", "开始"), phone: "labelled", cell: ({ startsAt }) => <Time at={startsAt} /> },
  { title: t("Ends", "结束"), phone: "labelled", cell: ({ endsAt }) => dateTime(endsAt) },
  {
    title: t("Actions", "操作"),
    kind: "actions",
    cell: ({ id }) => (
      <Action
        needs="operator"
        label={t("End", "结束")}
        done={t("The silence has ended.", "静默已结束。")}
        run={() => api.DELETE("/api/silences/{id}", { params: { path: { id } } })}
      />
    ),
  },
];

export default function Silences() {
  const list = useList(["silences"], (cursor) => body(api.GET("/api/silences", { params: { query: { cursor } } })), [
    "silence",
  ]);
  return (
    <Page
      title={t("Silences", "静默")}
      about={t(
        "In force or to come. A silenced alert is recorded and pages nobody.",
        "生效中或即将生效。被静默的告警仍会记录，但不会通知任何人。",
      )}
      actions={<PlanWindow />}
    >
      <Panel flush>
        <PagedTable
          list={list}
          columns={columns()}
          keyOf={({ id }) => id}
          empty={
            <Empty title={t("Nothing is silenced.", "当前没有静默。")}>
              {t("Silenced incidents and maintenance windows are listed here.", "被静默的故障和维护窗口会显示在这里。")}
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}
