import { Square } from "lucide-react";
import { Link, useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { SessionDetail } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { Badge } from "../../ui/badge.tsx";
import { dateTime } from "../../ui/format.ts";
import { Page, Stats } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { spendStats } from "../usage/spend-stats.ts";
import { DownloadMirror } from "./download.tsx";
import { addressOf, placeOf, titleOf } from "./names.ts";
import { Replay } from "./replay.tsx";

export default function Session() {
  const { id = "" } = useParams();
  const query = useData(["session", id], () => body(api.GET("/api/sessions/{id}", { params: { path: { id } } })), [
    "model",
    "run",
    "message",
  ]);
  const { data } = query;
  return (
    <Page
      title={data ? titleOf(data) : t("Session", "会话")}
      back={{ to: "/sessions", label: t("Sessions", "会话") }}
      about={data && <About session={data} />}
      actions={
        data && (
          <>
            {data.pendingInputs > 0 && (
              <Action
                needs="operator"
                look="danger"
                icon={Square}
                label={t("Stop", "停止")}
                run={() => api.POST("/api/sessions/{id}/stop", { params: { path: { id } } })}
              />
            )}
            <DownloadMirror sessionId={id} label={t("Download the mirror", "下载镜像")} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {({ spent, activeAt, createdAt }) => (
          <>
            <Stats
              items={[
                ...spendStats(spent),
                {
                  label: t("Last active", "最近活动"),
                  value: <Time at={activeAt} />,
                  note: t(`Started ${dateTime(createdAt)}`, `开始于 ${dateTime(createdAt)}`),
                },
              ]}
            />
            <Replay key={id} id={id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({ session: { key, incident, parentId, chats, pendingInputs } }: { session: SessionDetail }) {
  const place = placeOf(key);
  return (
    <>
      {pendingInputs > 0 && <Badge tone="accent">{t("Working", "处理中")}</Badge>}
      {incident ? (
        <Link className="link" to={`/incidents/${incident}`}>
          {place}
        </Link>
      ) : (
        <span className="wrap-anywhere">{place}</span>
      )}
      {chats.map(addressOf).map((chat) => chat !== place && <Badge key={chat}>{chat}</Badge>)}
      {parentId && (
        <Link className="link" to={`/sessions/${parentId}`}>
          {t("The session that it works for", "所属会话")}
        </Link>
      )}
    </>
  );
}
