import { api, body, type Item } from "../../../api/client.ts";
import { useList } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";
import { badgesFor } from "../../../ui/badge.tsx";
import { dateTime } from "../../../ui/format.ts";
import { Code, Facts, Panel } from "../../../ui/layout.tsx";
import { Paged } from "../../../ui/table.tsx";
import { Disclosure } from "../disclosure.tsx";

type Alert = Item<"/api/incidents/{id}/alerts">;

const State = badgesFor<Alert["state"]>({
  firing: ["danger", "Firing", "触发中"],
  flapping: ["warning", "Flapping", "抖动"],
  resolved: ["success", "Recovered", "已恢复"],
});

/** The sender chooses the address, so only a web one becomes a link. */
const linkTo = (url = "") =>
  /^https?:\/\//i.test(url) ? (
    <a href={url} target="_blank" rel="noreferrer noopener" className="link block truncate">
      {url}
    </a>
  ) : (
    url
  );

export function Alerts({ id }: { id: number }) {
  const list = useList(
    ["alerts", id],
    (cursor) => body(api.GET("/api/incidents/{id}/alerts", { params: { path: { id }, query: { cursor, limit: 10 } } })),
    ["incident"],
  );
  return (
    <Panel title={t("Alerts", "告警")} flush>
      <Paged list={list}>{(alerts) => alerts.map((alert) => <Row key={alert.key} alert={alert} />)}</Paged>
    </Panel>
  );
}

function Row({ alert }: { alert: Alert }) {
  const { name, state, summary, description, labels, startedAt, endedAt, silencedUntil } = alert;
  const heading = (
    <>
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">
          {[name, labels.instance ?? labels.pod].filter(Boolean).join(" · ")}
        </span>
        <span className="line-clamp-2 text-muted wrap-anywhere group-open:line-clamp-none">{summary}</span>
      </span>
      <State of={state} />
    </>
  );
  return (
    <Disclosure summary={heading}>
      {description && <p className="whitespace-pre-line wrap-anywhere">{description}</p>}
      <Facts
        items={[
          [t("Began", "开始"), dateTime(startedAt)],
          [t("Ended", "结束"), endedAt && dateTime(endedAt)],
          [t("Silenced until", "静默至"), silencedUntil && dateTime(silencedUntil)],
          [t("Source", "来源"), alert.source],
          [t("Link", "链接"), linkTo(alert.url)],
          [t("Runbook", "处理手册"), linkTo(alert.runbookUrl)],
          [t("Query", "查询"), alert.query],
        ]}
      />
      <Code>
        {Object.entries(labels)
          .map(([label, value]) => `${label}=${value}`)
          .join("\n")}
      </Code>
    </Disclosure>
  );
}
