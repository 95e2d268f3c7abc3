import { Link } from "react-router";
import { api, body, type Item } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Badge, badgesFor } from "../../ui/badge.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { useFilter } from "../../ui/filters.tsx";
import { dateTime } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { PagedTable } from "../../ui/table.tsx";

const Tone = badgesFor<Item<"/api/reports">["tone"]>({
  critical: ["danger", "Critical", "严重"],
  warning: ["warning", "Warning", "警告"],
  unknown: ["warning", "Unchecked", "未能检查"],
  info: ["neutral", "Information", "信息"],
  ok: ["success", "Fine", "正常"],
});

export default function Reports() {
  const [name] = useFilter("name");
  const list = useList(
    ["reports", name],
    (cursor) =>
      body(
        api.GET("/api/reports", {
          params: { query: { name: name || undefined, limit: 50, cursor } },
        }),
      ),
    ["schedule"],
  );
  return (
    <Page
      title={name ? t(`Reports of ${name}`, `${name} 的报告`) : t("Reports", "报告")}
      about={t("What the schedules found, newest first.", "定时任务的结果，最新的在前。")}
      actions={
        name && (
          <Link to="/schedules/reports" className={buttonClass()}>
            {t("All reports", "全部报告")}
          </Link>
        )
      }
    >
      <Panel flush>
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          linkOf={({ id }) => `/schedules/reports/${id}`}
          columns={[
            {
              title: t("Verdict", "结论"),
              cell: ({ verdict }) => <span className="line-clamp-2">{t(verdict.en, verdict.zh)}</span>,
            },
            { title: t("State", "状态"), cell: ({ tone }) => <Tone of={tone} /> },
            { title: t("Schedule", "定时任务"), cell: (report) => report.name },
            {
              title: t("Due", "计划时间"),
              cell: ({ dueAt, late }) => (
                <span className="whitespace-nowrap text-muted">
                  {dateTime(dueAt)} {late && <Badge tone="warning">{t("Late", "延迟")}</Badge>}
                </span>
              ),
            },
          ]}
          empty={
            <Empty title={t("No reports yet", "还没有报告")}>
              {t(
                "Each run of a schedule that has something to say leaves one.",
                "定时任务每次运行，只要有内容可报告，就会留下一份。",
              )}
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}
