import { Link, useLocation } from "react-router";
import type { Answer } from "../../api/client.ts";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { ApprovalCard } from "../../shared/approval-card.tsx";
import { ChannelState } from "../../shared/channel-state.tsx";
import { Severity, Status } from "../../shared/incident-badges.tsx";
import { Action } from "../../ui/actions.tsx";
import { count, dateTime } from "../../ui/format.ts";
import { Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

export type Summary = Answer<"/api/overview">;

const APPROVALS_SHOWN = 3;

const SeeAll = ({ to }: { to: string }) => (
  <Link to={to} className="link py-2">
    {t("See all", "查看全部")}
  </Link>
);

export const LiveIncidents = ({ liveIncidents, otherTeamsIncidentCount }: Summary) => (
  <Panel
    flush
    title={t("Open incidents", "未解决的故障")}
    actions={<SeeAll to={`/incidents${useLocation().search}`} />}
  >
    <Table
      rows={liveIncidents}
      keyOf={({ id }) => id}
      linkOf={({ id }) => `/incidents/${id}`}
      empty={
        <Empty title={t("All quiet", "一切正常")}>
          {otherTeamsIncidentCount
            ? t("Only other teams have open incidents.", "只有其他团队有未解决的故障。")
            : t("No incident is open.", "没有未解决的故障。")}
        </Empty>
      }
      columns={[
        { title: t("Incident", "故障"), cell: ({ id, title }) => `#${id} ${title}` },
        { title: t("Severity", "级别"), cell: ({ severity }) => <Severity of={severity} /> },
        { title: t("Status", "状态"), cell: ({ status }) => <Status of={status} /> },
        { title: t("Opened", "开始时间"), cell: ({ openedAt }) => <Time at={openedAt} /> },
        {
          title: t("Actions", "操作"),
          kind: "actions",
          cell: ({ id, status }) =>
            status === "open" && (
              <Action
                needs="operator"
                label={t("Acknowledge", "认领")}
                done={t(`Acknowledged #${id}.`, `已确认 #${id}。`)}
                run={() => api.POST("/api/incidents/{id}/acknowledge", { params: { path: { id } } })}
              />
            ),
        },
      ]}
    />
  </Panel>
);

export function WaitingApprovals() {
  const waiting = useData(
    ["overview", "approvals"],
    () => body(api.GET("/api/approvals", { params: { query: { limit: APPROVALS_SHOWN } } })),
    ["approval"],
  );
  return (
    <section className="space-y-2">
      <div className="flex items-center justify-between px-4">
        <h2 className="font-semibold">{t("Waiting for approval", "等待审批")}</h2>
        <SeeAll to="/approvals" />
      </div>
      <Loaded query={waiting}>{({ items }) => items.map((one) => <ApprovalCard key={one.id} approval={one} />)}</Loaded>
    </section>
  );
}

export const OnCall = ({ onCall }: Summary) => (
  <Panel flush title={t("On call", "当前值班")}>
    {onCall.length === 0 && (
      <Empty title={t("No rota yet", "还没有排班")}>
        {t("Add a [rotas.NAME] table to the config.", "请在配置中添加 [rotas.NAME]。")}
      </Empty>
    )}
    <ul className="divide-y">
      {onCall.map(({ rota, person, until, next }) => (
        <li key={rota} className="px-4 py-2.5 wrap-anywhere">
          <span className="font-medium">{person ?? t("Nobody", "无人值班")}</span>{" "}
          <span className="text-muted">· {rota}</span>
          {until && next && (
            <p className="text-xs text-muted">
              {t(`Until ${dateTime(until)}, then ${next}`, `至 ${dateTime(until)}，之后是 ${next}`)}
            </p>
          )}
        </li>
      ))}
    </ul>
  </Panel>
);

export const Channels = ({ channels }: Summary) => (
  <Panel flush title={t("Channels", "渠道")} actions={<SeeAll to="/settings/channels" />}>
    {channels.length === 0 && (
      <Empty title={t("No chat is connected", "还没有连接群聊")}>
        {t("Add a [channels.NAME] table to the config.", "请在配置中添加 [channels.NAME]。")}
      </Empty>
    )}
    <ul className="divide-y">
      {channels.map(({ id, type, state, pending, lastError }) => (
        <li key={id} className="px-4 py-2.5 wrap-anywhere">
          <div className="flex items-center justify-between gap-2">
            <p>
              <span className="font-medium">{id}</span> <span className="text-muted">· {type}</span>
            </p>
            <ChannelState of={state} />
          </div>
          {state !== "ok" && (
            <p className="line-clamp-3 text-xs text-muted">
              {t(`Waiting to be sent: ${count(pending)}.`, `${count(pending)} 条待发送。`)} {lastError}
            </p>
          )}
        </li>
      ))}
    </ul>
  </Panel>
);
