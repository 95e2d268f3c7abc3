import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Source } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { FormAction } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Named } from "./cells.tsx";
import { useChecks } from "./checks.tsx";
import { DisabledTables } from "./disabled.tsx";

const Kind = badgesFor<Source["kind"]>({
  data: ["neutral", "Data", "数据"],
  alerts: ["accent", "Alerts", "告警"],
  changes: ["neutral", "Changes", "变更"],
});

const keyOf = ({ kind, id }: Source) => `${kind} ${id}`;
const nameColumn = (): Column<Source> => ({
  title: t("Source", "名称"),
  cell: ({ id, type }) => <Named name={id} note={type} />,
});

function DataSources({ sources }: { sources: Source[] }) {
  const checks = useChecks((id) => body(api.POST("/api/sources/{id}/check", { params: { path: { id } } })));
  const columns: Column<Source>[] = [
    nameColumn(),
    {
      title: t("Read from", "读取方"),
      phone: "labelled",
      cell: ({ runOn }) => (
        <span className="whitespace-nowrap">
          {runOn ? t(`workers labelled ${runOn}`, `带 ${runOn} 标签的工作节点`) : t("any worker", "任一工作节点")}
        </span>
      ),
    },
    { title: t("Last check", "最近检查"), cell: ({ id }) => checks.result(id) },
    { title: t("Actions", "操作"), kind: "actions", cell: ({ id }) => checks.button(id) },
  ];
  const empty = (
    <Empty title={t("No data source yet", "还没有数据源")}>
      {t(
        "Add a [sources.NAME] table to the config, so that the assistant can read metrics, logs and traces.",
        "在配置中添加 [sources.NAME]，助手即可读取指标、日志和链路。",
      )}
    </Empty>
  );
  return (
    <Panel flush title={t("Data that it reads", "读取的数据")}>
      <Table rows={sources} columns={columns} keyOf={keyOf} empty={empty} />
    </Panel>
  );
}

const TestAlert = ({ id }: { id: string }) => (
  <FormAction
    needs="operator"
    label={t("Send a test alert", "发送测试告警")}
    title={t(`Send a test alert as ${id}?`, `以 ${id} 的名义发送测试告警？`)}
    done={t("Sent. It shows under Incidents.", "已发送，可在“故障”中查看。")}
    run={() => api.POST("/api/alert-sources/{id}/test", { params: { path: { id } }, body: {} })}
  >
    <p>
      {t(
        "It is routed, paged and investigated like a real warning. Resolve its incident afterwards.",
        "它会像真实的警告一样被路由、通知和排查。测试后请手动解决该故障。",
      )}
    </p>
  </FormAction>
);

function Senders({ sources }: { sources: Source[] }) {
  const columns: Column<Source>[] = [
    nameColumn(),
    { title: t("Sends", "内容"), cell: ({ kind }) => <Kind of={kind} /> },
    {
      title: t("Posts to", "推送地址"),
      cell: ({ intakeUrl = "" }) => (
        <code className="text-xs wrap-anywhere select-all">{new URL(intakeUrl, location.origin).href}</code>
      ),
    },
    { title: t("Tells", "通知"), phone: "labelled", cell: ({ deliverTo }) => deliverTo?.join(", ") },
    {
      title: t("Actions", "操作"),
      kind: "actions",
      cell: ({ id, kind }) => kind === "alerts" && <TestAlert id={id} />,
    },
  ];
  const empty = (
    <Empty title={t("Nothing sends alerts yet", "还没有告警来源")}>
      {t("Add an [alert_sources.NAME] table to the config.", "请在配置中添加 [alert_sources.NAME]。")}
    </Empty>
  );
  return (
    <Panel flush title={t("Alerts and changes that it is sent", "接收的告警与变更")}>
      <Table rows={sources} columns={columns} keyOf={keyOf} empty={empty} />
    </Panel>
  );
}

export default function Sources() {
  const sources = useData(["sources"], () => body(api.GET("/api/sources")));
  return (
    <Page title={t("Sources", "数据源")} about={t("Where alerts and evidence come from.", "告警和证据的来源。")}>
      <DisabledTables sections={["sources", "alert_sources", "change_sources"]} />
      <Loaded query={sources}>
        {({ items }) => (
          <>
            <DataSources sources={items.filter(({ kind }) => kind === "data")} />
            <Senders sources={items.filter(({ kind }) => kind !== "data")} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
