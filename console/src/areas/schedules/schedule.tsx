import { Pencil } from "lucide-react";
import { Link, useParams } from "react-router";
import { useCan } from "../../api/me.ts";
import { t } from "../../preferences.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Facts, Page, Panel } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Controls, Delete } from "./controls.tsx";
import { History } from "./history.tsx";
import { type Schedule, useSchedule } from "./queries.ts";
import { deliveryRules, NextTimes, ScheduleState, timingInWords } from "./words.tsx";

export default function SchedulePage() {
  const query = useSchedule(useParams().id ?? "");
  const { data } = query;
  return (
    <Page
      title={data?.name ?? t("Schedule", "定时任务")}
      back={{ to: "/schedules", label: t("Schedules", "定时任务") }}
      about={
        data && (
          <>
            <ScheduleState of={data} />
            {`${timingInWords(data)} · ${data.timezone}`}
          </>
        )
      }
      actions={data && <Actions schedule={data} />}
    >
      <Loaded query={query}>
        {(schedule) => (
          <>
            <div className="grid items-start gap-4 lg:grid-cols-[3fr_2fr]">
              <Definition schedule={schedule} />
              <Panel title={t("Next times", "接下来的时间")}>
                <Coming schedule={schedule} />
              </Panel>
            </div>
            <History schedule={schedule} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ schedule }: { schedule: Schedule }) {
  const isEditable = useCan("operator") && !schedule.inConfig;
  return (
    <>
      <Controls schedule={schedule} />
      {isEditable && (
        <>
          <Link to={`/schedules/${schedule.id}/edit`} className={buttonClass()}>
            <Pencil aria-hidden className="size-4" />
            {t("Edit", "编辑")}
          </Link>
          <Delete schedule={schedule} />
        </>
      )}
    </>
  );
}

function Coming({ schedule: { state, pausedBecause, nextRuns } }: { schedule: Schedule }) {
  if (state === "active") return <NextTimes times={nextRuns} />;
  if (state === "finished") return <p className="text-muted">{t("It has no time left.", "已没有后续的运行时间。")}</p>;
  return <p className="text-warning wrap-anywhere">{t(`Paused ${pausedBecause}`, `已暂停（${pausedBecause}）`)}</p>;
}

function Definition({ schedule }: { schedule: Schedule }) {
  const { prompt, playbook, agent, deliverTo, deliverWhen, skipDates, sees, timeout, owner, failures } = schedule;
  return (
    <Panel title={t("What it does", "任务内容")}>
      <Facts
        items={[
          [t("Playbook", "排查手册"), playbook],
          [
            t("Prompt", "提示词"),
            prompt && (
              <span key="prompt" className="whitespace-pre-wrap">
                {prompt}
              </span>
            ),
          ],
          [t("Agent", "智能体"), agent],
          [t("Delivers to", "发送到"), deliverTo.join(", ")],
          [t("Delivers", "发送条件"), deliveryRules()[deliverWhen]],
          [t("Days off", "跳过日期"), skipDates.join(", ")],
          [t("Sees reports of", "参考报告"), sees.join(", ")],
          [t("Timeout", "超时"), timeout],
          [t("Owner", "负责人"), owner],
          [t("Failures in a row", "连续失败"), failures > 0 && failures],
          [
            t("Made by", "创建者"),
            schedule.inConfig
              ? t("The config file. Edit or delete it there.", "配置文件，请在其中编辑或删除。")
              : schedule.createdBy,
          ],
        ]}
      />
    </Panel>
  );
}
