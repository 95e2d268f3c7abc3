import { Plus } from "lucide-react";
import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Controls } from "./controls.tsx";
import type { Listed } from "./queries.ts";
import { DeliveryState, RunState, ScheduleState, timingInWords } from "./words.tsx";

export default function Schedules() {
  const list = useList(
    ["schedules"],
    (cursor) => body(api.GET("/api/schedules", { params: { query: { limit: 50, cursor } } })),
    ["schedule"],
  );
  return (
    <Page
      title={t("Schedules", "定时任务")}
      about={t(
        "Checks and questions that run by themselves, and report to your chats.",
        "自动运行的巡检和提问，结果会发到你的聊天。",
      )}
      actions={
        useCan("operator") && (
          <Link to="/schedules/new" className={buttonClass("primary")}>
            <Plus aria-hidden className="size-4" />
            {t("New schedule", "新建定时任务")}
          </Link>
        )
      }
    >
      <Panel flush>
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          linkOf={({ id }) => `/schedules/${id}`}
          columns={[
            { title: t("Schedule", "定时任务"), cell: (schedule) => <Name schedule={schedule} /> },
            { title: t("State", "状态"), cell: (schedule) => <ScheduleState of={schedule} /> },
            {
              title: t("Next", "下次"),
              phone: "labelled",
              cell: ({ nextRunAt }) => nextRunAt && <Time at={nextRunAt} />,
            },
            {
              title: t("Last run", "上次运行"),
              phone: "labelled",
              cell: ({ lastRun }) => lastRun && <LastRun run={lastRun} />,
            },
            { title: t("Actions", "操作"), kind: "actions", cell: (schedule) => <Controls schedule={schedule} /> },
          ]}
          empty={
            <Empty title={t("No schedules yet", "还没有定时任务")}>
              {t(
                "An operator can make one here, or ask in chat: “every weekday at nine, check the disks”.",
                "操作员可以在这里创建，也可以在聊天中说：“每个工作日九点检查磁盘”。",
              )}
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}

const Name = ({ schedule }: { schedule: Listed }) => (
  <>
    {schedule.name}
    <span className="block text-xs font-normal text-muted">{`${timingInWords(schedule)} · ${schedule.timezone}`}</span>
  </>
);

const LastRun = ({ run: { state, delivery, startedAt } }: { run: NonNullable<Listed["lastRun"]> }) => (
  <span className="inline-flex flex-wrap items-center gap-1.5">
    <RunState of={state} />
    {delivery !== "none" && <DeliveryState of={delivery} />}
    <Time at={startedAt} />
  </span>
);
