import { useEffect } from "react";
import { useLocation } from "react-router";
import { api, body, type Item } from "../../../api/client.ts";
import { useList } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";
import { Badge } from "../../../ui/badge.tsx";
import { dateTime } from "../../../ui/format.ts";
import { Code, Facts, Panel } from "../../../ui/layout.tsx";
import { Empty } from "../../../ui/states.tsx";
import { Paged } from "../../../ui/table.tsx";
import { Disclosure } from "../disclosure.tsx";
import { Cited } from "./cited.tsx";
import { useConclusion } from "./queries.ts";

export function Evidence({ id }: { id: number }) {
  const conclusion = useConclusion(id).data;
  const list = useList(
    ["evidence", id],
    (cursor) =>
      body(api.GET("/api/incidents/{id}/evidence", { params: { path: { id }, query: { cursor, limit: 500 } } })),
    ["incident", "tool"],
  );
  const title = <span className="font-medium">{t("All leads, and what was ruled out", "全部线索及已排除的原因")}</span>;
  return (
    <Panel title={t("Evidence", "证据")} flush>
      {conclusion && (
        <Disclosure summary={title} open={!conclusion.cause}>
          <Cited incident={id}>{conclusion.report}</Cited>
        </Disclosure>
      )}
      <Paged list={list}>
        {(checks) =>
          checks.length > 0
            ? checks.map((check) => <Check key={check.number} {...check} />)
            : !conclusion && (
                <Empty title={t("Nothing has been checked.", "尚未执行任何检查。")}>
                  {t("Checks need a data source under [sources].", "执行检查需要在 [sources] 中配置数据源。")}
                </Empty>
              )
        }
      </Paged>
    </Panel>
  );
}

function Check({ number, tool, text, query, range, partial, createdAt }: Item<"/api/incidents/{id}/evidence">) {
  const label = `E${number}`;
  const location = useLocation();
  // Each press on a citation is a new location, so it opens the check again after the reader has closed it.
  useEffect(() => {
    const row = location.hash === `#${label}` && document.getElementById(label);
    if (!row) return;
    row.setAttribute("open", "");
    row.scrollIntoView();
  }, [location, label]);
  const summary = (
    <>
      <span className="w-7 shrink-0 font-mono text-xs text-accent">{label}</span>
      <span className="max-w-1/2 shrink-0 truncate font-mono text-xs">{tool}</span>
      <span className="min-w-0 flex-1 truncate text-muted">{text.split("\n", 1)[0]}</span>
      {partial && <Badge tone="warning">{t("Partial", "不完整")}</Badge>}
    </>
  );
  return (
    <Disclosure id={label} summary={summary}>
      <Code>{text}</Code>
      <Facts
        items={[
          [
            t("Query", "查询"),
            <code key="query" className="text-xs whitespace-pre-wrap">
              {query}
            </code>,
          ],
          [t("Covers", "时间范围"), range ? `${dateTime(range.from)} – ${dateTime(range.to)}` : dateTime(createdAt)],
          [t("Missing", "缺失"), partial],
        ]}
      />
    </Disclosure>
  );
}
