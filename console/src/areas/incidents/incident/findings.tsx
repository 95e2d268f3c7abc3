import { Link } from "react-router";
import { api, body } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";
import { Panel } from "../../../ui/layout.tsx";
import { Markdown } from "../../../ui/markdown.tsx";
import { Failure } from "../../../ui/states.tsx";
import { Time } from "../../../ui/time.tsx";
import { Cited } from "./cited.tsx";
import { about, wordedAbout } from "./queries.ts";

export function AgentFindings({ id }: { id: number }) {
  const { data, error, refetch } = useData(
    ["findings", id],
    () => body(api.GET("/api/incidents/{id}/findings", about(id))),
    ["message"],
  );
  if (!data) return error && <Failure error={error} retry={refetch} />;
  // Those with a card are the playbooks', which the page lays out itself.
  return data.items
    .filter(({ card }) => !card)
    .toReversed()
    .map(({ at, text }) => (
      <Panel
        key={at}
        title={t("What the agent found", "智能体的排查结果")}
        actions={
          <span className="text-muted">
            <Time at={at} />
          </span>
        }
      >
        <Cited incident={id}>{text}</Cited>
      </Panel>
    ));
}

export function Similar({ id }: { id: number }) {
  const request = wordedAbout(id);
  const { data, error, refetch } = useData(["similar", request], () =>
    body(api.GET("/api/incidents/{id}/similar", request)),
  );
  if (!data) return error && <Failure error={error} retry={refetch} />;
  if (data.items.length === 0) return null;
  return (
    <Panel title={t("Seen before", "相似故障")}>
      {data.items.map(({ id, title, startedAt, hindsight }) => (
        <div key={id} className="space-y-0.5">
          <p className="flex justify-between gap-2 text-muted">
            <Link to={`/incidents/${id}`} className="link truncate font-medium">
              #{id} {title}
            </Link>
            <Time at={startedAt} />
          </p>
          <Markdown>{hindsight.join("\n")}</Markdown>
        </div>
      ))}
    </Panel>
  );
}
