import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Badge } from "../../ui/badge.tsx";
import { Filters, SearchFilter, SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { DownloadMirror } from "./download.tsx";
import { placeOf, titleOf } from "./names.ts";

const KINDS = ["chat", "incident", "schedule"] as const;

export default function Sessions() {
  const [[q], [chosen]] = [useFilter("q"), useFilter("kind")];
  const kind = KINDS.find((known) => known === chosen) ?? "main";
  const isAdmin = useCan("admin");
  const list = useList(
    ["sessions", q, kind],
    (cursor) => body(api.GET("/api/sessions", { params: { query: { q, kind, cursor, limit: 50 } } })),
    ["message", "run", "incident"],
  );
  return (
    <Page
      title={t("Sessions", "会话")}
      about={
        isAdmin
          ? t("Every conversation, with all that the assistant did in it.", "每一段对话，以及助手在其中做的每一步。")
          : t(
              "Incidents, and your own conversations. Admins also see chats'.",
              "故障和你自己的对话。管理员还能看到各聊天的对话。",
            )
      }
      actions={isAdmin && <DownloadMirror label={t("Download the whole mirror", "下载完整镜像")} />}
    >
      <Filters>
        <SearchFilter label={t("Filter by chat or exact text", "按聊天或原文筛选")} />
        <SelectFilter
          name="kind"
          label={t("Kind", "类型")}
          options={[
            ["", t("All kinds", "全部类型")],
            ["chat", t("Chats", "聊天")],
            ["incident", t("Incidents", "故障")],
            ["schedule", t("Scheduled runs", "定时运行")],
          ]}
        />
      </Filters>
      <Panel flush>
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          linkOf={({ id }) => `/sessions/${id}`}
          columns={[
            {
              title: t("Session", "会话"),
              cell: (session) => <span className="line-clamp-2">{titleOf(session)}</span>,
            },
            {
              title: t("Where", "位置"),
              cell: ({ key }) => <span className="text-muted wrap-anywhere">{placeOf(key)}</span>,
            },
            {
              title: t("State", "状态"),
              cell: ({ pendingInputs }) =>
                pendingInputs > 0 ? (
                  <Badge tone="accent">{t("Working", "处理中")}</Badge>
                ) : (
                  <Badge>{t("Idle", "空闲")}</Badge>
                ),
            },
            { title: t("Started", "开始"), phone: "hidden", cell: ({ createdAt }) => <Time at={createdAt} /> },
            { title: t("Last active", "最近活动"), cell: ({ activeAt }) => <Time at={activeAt} /> },
          ]}
          empty={
            q || kind !== "main" ? (
              <Empty title={t("No session matches", "没有匹配的会话")}>
                <Link className="link" to={`/sessions/search?${new URLSearchParams({ q })}`}>
                  {t("Search messages, incidents and documents", "搜索消息、故障和文档")}
                </Link>
              </Empty>
            ) : (
              <Empty title={t("No sessions yet", "还没有会话")}>
                {t("A question, an alert or a schedule starts one.", "提问、告警或定时任务都会开启一个会话。")}
              </Empty>
            )
          }
        />
      </Panel>
    </Page>
  );
}
