import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { AuditEntry, AuditVerdict } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { Filters, SearchFilter, useFilter } from "../../ui/filters.tsx";
import { dateTime } from "../../ui/format.ts";
import { Code, Facts, Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { Paged } from "../../ui/table.tsx";

function Verdict({ verified, problem, warnings }: AuditVerdict) {
  const headline = problem
    ? t(`Verification failed at entry ${problem.seq}.`, `校验在第 ${problem.seq} 条失败。`)
    : t(`The log is intact. Entries verified: ${verified}.`, `日志完好，已校验 ${verified} 条。`);
  return (
    <Panel>
      <p role="status" className={`font-medium ${problem ? "text-danger" : "text-success"}`}>
        {headline}
      </p>
      {problem && <p className="wrap-anywhere">{problem.message}</p>}
      {warnings.map((warning) => (
        <p key={warning} className="text-warning">
          {warning}
        </p>
      ))}
    </Panel>
  );
}

/** Ids and nested values are left for the opened entry. */
const gistOf = (details: AuditEntry["details"]) =>
  Object.entries(details)
    .flatMap(([name, value]) => (typeof value === "object" || /^id$|Id$/.test(name) ? [] : `${name}: ${value}`))
    .join(" · ");

const Entry = ({ seq, at, actor, action, details, sessionId, traceId, mac }: AuditEntry) => (
  <details>
    <summary className="flex cursor-pointer flex-wrap items-baseline gap-x-4 px-4 py-2 -outline-offset-2 hover:bg-canvas">
      <time dateTime={at} className="text-muted tabular-nums md:w-40">
        {dateTime(at)}
      </time>
      <span className="truncate md:w-28">{actor.name}</span>
      <code className="text-xs font-medium md:w-40">{action}</code>
      <span className="min-w-0 basis-full truncate text-muted lg:flex-1">{gistOf(details)}</span>
    </summary>
    <div className="space-y-3 px-4 pt-1 pb-4">
      <Code>{JSON.stringify(details, null, 2)}</Code>
      <Facts
        items={[
          [t("Entry", "序号"), seq],
          [t("Time", "时间"), at],
          [t("Actor", "操作者"), `${actor.id} (${actor.role})`],
          [
            t("Session", "会话"),
            sessionId && (
              <Link to={`/sessions/${sessionId}`} className="link">
                {sessionId}
              </Link>
            ),
          ],
          [t("Trace", "链路 ID"), traceId],
          [t("Signature", "签名"), mac],
        ]}
      />
    </div>
  </details>
);

export default function Audit() {
  const q = useFilter("q")[0] || undefined;
  const list = useList(
    ["audit", q],
    (cursor) => body(api.GET("/api/audit", { params: { query: { q, cursor, limit: 50 } } })),
    ["access", "approval", "tool", "incident", "silence", "schedule", "skill", "memory", "plugin"],
  );
  const [verdict, setVerdict] = useState<AuditVerdict>();
  async function verify() {
    setVerdict(undefined);
    setVerdict(await body(api.GET("/api/audit/verify")));
  }
  const nothing = q ? t("No entry matches", "没有匹配的记录") : t("Nothing has been done yet", "还没有任何记录");
  return (
    <Page
      title={t("Audit log", "审计日志")}
      about={t("Who did what. Each entry is chained to the one before.", "记录谁做了什么，每条记录都与上一条相链接。")}
      actions={<Action needs="admin" icon={ShieldCheck} label={t("Verify the log", "校验日志")} run={verify} />}
    >
      {verdict && <Verdict {...verdict} />}
      <Filters>
        <SearchFilter label={t("Search actions, people and details", "搜索操作、成员和详情")} />
      </Filters>
      <Panel flush>
        <Paged list={list}>
          {(entries) => (
            <div className="divide-y">
              {entries.length === 0 && <Empty title={nothing} />}
              {entries.map((entry) => (
                <Entry key={entry.seq} {...entry} />
              ))}
            </div>
          )}
        </Paged>
      </Panel>
    </Page>
  );
}
