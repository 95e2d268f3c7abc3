import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { Team } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { placeOf } from "../sessions/names.ts";
import { Graph } from "./graph.tsx";
import { isOpen, nameOf, Progress } from "./states.tsx";
import { useTeam } from "./use-team.ts";

export default function Board() {
  const list = useList(
    ["teams"],
    (cursor) => body(api.GET("/api/teams", { params: { query: { limit: 25, cursor } } })),
    ["task"],
  );
  const current = list.data?.find(({ states }) => states.some(isOpen)) ?? list.data?.[0];
  return (
    <Page
      title={t("Board", "任务板")}
      about={t("Who in a team of agents is looking into what.", "智能体团队里，谁正在查什么。")}
    >
      {current && <Current team={current} />}
      <Panel flush title={current && t("All investigations", "全部排查")}>
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          linkOf={({ id }) => `/board/${id}`}
          columns={[
            { title: t("Investigation", "排查"), cell: (team) => <span className="line-clamp-2">{nameOf(team)}</span> },
            {
              title: t("Where", "位置"),
              cell: ({ sessionKey }) => <span className="text-muted wrap-anywhere">{placeOf(sessionKey)}</span>,
            },
            { title: t("Tasks", "任务"), cell: ({ states }) => <Progress states={states} /> },
            { title: t("Started", "开始"), cell: ({ createdAt }) => <Time at={createdAt} /> },
          ]}
          empty={
            <Empty title={t("Nothing has been delegated yet", "还没有委派过任务")}>
              {t(
                "Give an agent members in the config, and it can split an investigation into tasks, which appear here.",
                "在配置中为智能体设置 members，它就能把一次排查拆成多个任务，并显示在这里。",
              )}
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}

function Current({ team }: { team: Team }) {
  return (
    <Panel
      flush
      title={nameOf(team)}
      actions={
        <Link to={`/board/${team.id}`} className="link shrink-0 py-2">
          {t("Open", "打开")}
        </Link>
      }
    >
      <Loaded query={useTeam(team.id)}>{({ tasks }) => <Graph teamId={team.id} tasks={tasks} />}</Loaded>
    </Panel>
  );
}
