import { Link } from "react-router";
import { api, body, type Item } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";
import { duration } from "../../../ui/format.ts";
import { Page, Panel } from "../../../ui/layout.tsx";
import { Empty, Loaded } from "../../../ui/states.tsx";
import { type Column, Table } from "../../../ui/table.tsx";
import { RotaPanel } from "./rota.tsx";

const policyColumns = (): Column<Item<"/api/escalations">>[] => [
  { title: t("Policy", "策略"), cell: ({ id }) => <span className="font-medium">{id}</span> },
  {
    title: t("Pages in turn", "依次通知"),
    cell: ({ steps }) => steps.map(({ notify }) => notify.join(" + ")).join(" → "),
  },
  {
    title: t("Waits", "每步等待"),
    phone: "labelled",
    cell: ({ steps }) => [...new Set(steps.map(({ waitMs }) => duration(waitMs)))].join(", "),
  },
  {
    title: t("Paging now", "正在通知"),
    phone: "labelled",
    cell: ({ running }) =>
      running.map(({ incidentId, paged }) => (
        <Link key={incidentId} to={`/incidents/${incidentId}`} className="link mr-2">
          #{incidentId} {paged.join(", ")}
        </Link>
      )),
  },
];

export default function Rotas() {
  const rotas = useData(["rotas"], () => body(api.GET("/api/rotas")), ["message"]);
  const policies = useData(["escalations"], () => body(api.GET("/api/escalations")), ["incident", "message"]);
  return (
    <Page title={t("Rotas", "值班表")} about={t("Times are in your time zone.", "时间均按你所在的时区显示。")}>
      <Loaded query={rotas}>
        {({ items }) =>
          items.length > 0 ? (
            items.map((rota) => <RotaPanel key={rota.id} rota={rota} />)
          ) : (
            <Panel flush>
              <Empty title={t("There is no rota.", "还没有值班表。")}>
                {t(
                  "Add a [rotas.NAME] table to the config, with its people and its first day.",
                  "请在配置中添加 [rotas.名称]，写明人员和起始日期。",
                )}
              </Empty>
            </Panel>
          )
        }
      </Loaded>
      <Panel title={t("Escalation", "升级策略")} flush>
        <Loaded query={policies}>
          {({ items }) => (
            <Table
              rows={items}
              columns={policyColumns()}
              keyOf={({ id }) => id}
              empty={
                <Empty title={t("An unanswered page goes no further.", "无人响应的告警不会升级。")}>
                  {t(
                    "An [escalations.NAME] table says whom to try next.",
                    "可用 [escalations.名称] 指定接下来通知谁。",
                  )}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
