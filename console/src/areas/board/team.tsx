import { History } from "lucide-react";
import { Link, useParams } from "react-router";
import type { Team as TeamFacts } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Sheet } from "../../ui/dialog.tsx";
import { useFilter } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { placeOf } from "../sessions/names.ts";
import { Graph } from "./graph.tsx";
import { nameOf, Progress } from "./states.tsx";
import { Messages, TaskDetails } from "./task.tsx";
import { useTeam } from "./use-team.ts";

export default function Team() {
  const { id = "" } = useParams();
  const [chosen, choose] = useFilter("task");
  const query = useTeam(id);
  const team = query.data?.team;
  const task = query.data?.tasks.find((one) => String(one.id) === chosen);
  return (
    <Page
      title={team ? nameOf(team) : t("Investigation", "排查")}
      back={{ to: "/board", label: t("Board", "任务板") }}
      about={team && <About team={team} />}
      actions={
        team && (
          <Link to={`/sessions/${team.sessionId}?from=${team.createdAt}`} className={buttonClass()}>
            <History aria-hidden className="size-4" />
            {t("Replay", "回放")}
          </Link>
        )
      }
    >
      <Loaded query={query}>
        {({ tasks }) => (
          <>
            <Panel flush>
              <Graph teamId={id} tasks={tasks} />
            </Panel>
            <Panel title={t("Messages", "消息")}>
              <Messages tasks={tasks} />
            </Panel>
          </>
        )}
      </Loaded>
      {task && (
        <Sheet wide isOpen title={`T${task.id} ${task.name}`} onOpenChange={() => choose("")}>
          {(close) => <TaskDetails task={task} close={close} />}
        </Sheet>
      )}
    </Page>
  );
}

const About = ({ team: { states, incident, sessionKey, createdAt } }: { team: TeamFacts }) => (
  <>
    <Progress states={states} />·
    {incident ? (
      <Link to={`/incidents/${incident}`} className="link">
        {placeOf(sessionKey)}
      </Link>
    ) : (
      <span className="wrap-anywhere">{placeOf(sessionKey)}</span>
    )}
    ·<Time at={createdAt} />
  </>
);
