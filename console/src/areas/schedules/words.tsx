import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import { locale, t } from "../../preferences.ts";
import { Badge, badgesFor } from "../../ui/badge.tsx";
import { Time } from "../../ui/time.tsx";
import type { Listed, Run, Schedule } from "./queries.ts";

const UNITS: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day", w: "week" };

/** "1h30m" is "1 hour 30 minutes". */
const spelledOut = (interval: string) =>
  interval
    .replace(
      /([\d.]+)([smhdw])(?![a-z])/g,
      (_, amount, unit) =>
        `${Number(amount).toLocaleString(locale(), { style: "unit", unit: UNITS[unit], unitDisplay: "long" })} `,
    )
    .trim();

export function timingInWords({ cron, every, at = "" }: Pick<Schedule, "cron" | "every" | "at">): string {
  if (every) return t(`Every ${spelledOut(every)}`, `每 ${spelledOut(every)}`);
  if (!cron) return t(`Once, ${at.replace("T", " ")}`, `仅一次，${at.replace("T", " ")}`);
  try {
    return cronstrue.toString(cron, { locale: t("en", "zh_CN"), use24HourTimeFormat: true });
  } catch {
    // The server reads a few patterns that have no wording.
    return cron;
  }
}

export const deliveryRules = (): Record<Schedule["deliverWhen"], string> => ({
  always: t("Every time", "每次都发送"),
  wrong: t("Only when something is wrong", "仅在有异常时"),
  changed: t("Only when something has changed", "仅在有变化时"),
  wrong_or_changed: t("When something is wrong or has changed", "有异常或有变化时"),
});

const State = badgesFor<Listed["state"]>({
  active: ["success", "Active", "已启用"],
  paused: ["warning", "Paused", "已暂停"],
  finished: ["neutral", "Finished", "已结束"],
});

export const ScheduleState = ({ of: { state, overdue } }: { of: Listed }) =>
  overdue ? <Badge tone="danger">{t("Overdue", "已逾期")}</Badge> : <State of={state} />;

export const RunState = badgesFor<Run["state"]>({
  starting: ["accent", "Starting", "启动中"],
  checking: ["accent", "Checking", "检查中"],
  thinking: ["accent", "Thinking", "分析中"],
  publishing: ["accent", "Publishing", "发布中"],
  succeeded: ["success", "Succeeded", "成功"],
  quiet: ["neutral", "Nothing to say", "无需报告"],
  failed: ["danger", "Failed", "失败"],
  timed_out: ["danger", "Timed out", "超时"],
  missed: ["warning", "Missed", "已错过"],
  skipped: ["warning", "Skipped", "已跳过"],
});

export const DeliveryState = badgesFor<Run["delivery"]>({
  none: ["neutral", "Nothing sent", "未发送"],
  pending: ["accent", "Sending", "发送中"],
  sent: ["success", "Delivered", "已送达"],
  failed: ["danger", "Not delivered", "未送达"],
  unknown: ["warning", "May not have arrived", "可能未送达"],
});

export const NextTimes = ({ times }: { times: Schedule["nextRuns"] }) => (
  <ol className="space-y-1">
    {times.map(({ at, en, zh }) => (
      <li key={at} className="flex flex-wrap justify-between gap-x-3">
        <span>{t(en, zh)}</span>
        <span className="text-muted">
          <Time at={at} />
        </span>
      </li>
    ))}
  </ol>
);
