import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { formatDuration, formatTime } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import type { Definition } from "./definition.ts";
import type { RunRecord } from "./history.ts";
import type { Schedule } from "./tables.ts";
import { calendarOf, nextTimes } from "./timing.ts";

export const TIMES_SHOWN = 3;

export const commandFor = (verb: string, { name }: Schedule): string =>
  `/schedule ${verb} ${name.includes(" ") ? `"${name}"` : name}`;

/** "Monday 2 March 2026 at 09:00", with seconds only where it has some. */
export function timeInWords(time: Date, timeZone: string, t: Translate): string {
  const locale = t("en-GB", "zh-CN");
  const day = time.toLocaleDateString(locale, { timeZone, dateStyle: "full" });
  const clock = time.toLocaleTimeString(locale, { timeZone, timeStyle: time.getUTCSeconds() ? "medium" : "short" });
  return t(`${day} at ${clock}`, `${day} ${clock}`);
}

function describeTiming({ cron, every, at }: Definition, t: Translate): string {
  if (cron) return inlineCode(cron);
  return every ? t(`every ${literal(every)}`, `每 ${literal(every)}`) : t(`once, ${at}`, `仅一次，${at}`);
}

/** All that a person agrees to: what runs, the next three times, and who gets it. */
export function describeDefinition(definition: Definition, times: Date[], t: Translate): string {
  const { prompt, playbook, timezone, deliverTo, deliverWhen, skipDates, sees, team } = definition;
  const only = {
    always: undefined,
    wrong: t("Only when something is wrong", "仅在有问题时发送"),
    changed: t("Only when something has changed", "仅在有变化时发送"),
    wrong_or_changed: t("Only when something is wrong or has changed", "仅在有问题或有变化时发送"),
  }[deliverWhen];
  const facts = [
    playbook && t("Playbook: ", "排查手册：") + literal(playbook),
    prompt && t("Prompt: ", "提示词：") + literal(oneLine(prompt)),
    t("When: ", "时间：") + describeTiming(definition, t),
    skipDates.length > 0 && t("Except: ", "跳过：") + clip(skipDates.join(", "), 200),
    sees.length > 0 && t("Sees: ", "参考：") + literal(sees.join(", ")),
    team && t("Team: ", "团队：") + literal(team),
    t("To: ", "发送到：") + deliverTo.map(inlineCode).join(", "),
    only,
  ];
  const list = facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join("\n");
  if (times.length === 0) return list;
  const next = times.map((time, at) => `${at + 1}. ${timeInWords(time, timezone, t)}`).join("\n");
  return [list, t(`Next (${literal(timezone)}):`, `接下来（${literal(timezone)}）：`), next].join("\n\n");
}

export const comingTimes = ({ definition, timedAt, nextRunAt }: Schedule): Date[] =>
  nextRunAt ? [nextRunAt, ...nextTimes(calendarOf(definition, timedAt), nextRunAt, TIMES_SHOWN - 1)] : [];

export function describeState({ paused, nextRunAt, definition }: Schedule, isOverdue: boolean, t: Translate): string {
  if (paused) return t(`paused (${literal(paused)})`, `已暂停（${literal(paused)}）`);
  if (!nextRunAt) return t("finished", "已结束");
  const time = formatTime(nextRunAt, definition.timezone);
  return isOverdue ? t(`⚠️ overdue since ${time}`, `⚠️ 自 ${time} 起逾期`) : t(`next ${time}`, `下次 ${time}`);
}

export function describeOutcome({ state, delivery, request }: RunRecord, t: Translate): string {
  const ran: Partial<Record<typeof state, string>> = {
    succeeded: t("ran", "已运行"),
    quiet: t("nothing to report", "无需报告"),
    failed: t("⚠️ failed", "⚠️ 失败"),
    timed_out: t("⚠️ timed out", "⚠️ 超时"),
    missed: t("missed", "已错过"),
    skipped: t("skipped, as the last run had not ended", "上次未结束，已跳过"),
  };
  const arrived = {
    none: undefined,
    pending: t("not yet delivered", "尚未送达"),
    sent: t("delivered", "已送达"),
    unknown: t("⚠️ may not have been delivered", "⚠️ 可能未送达"),
    failed: t("⚠️ not delivered", "⚠️ 未送达"),
  };
  return [ran[state] ?? t("running", "运行中"), request?.late && t("late", "补跑"), arrived[delivery]]
    .filter(Boolean)
    .join(t(", ", "，"));
}

export function describeRun(run: RunRecord, timezone: string, t: Translate): string {
  const { dueAt, durationMs, tokens, costUsd, costEstimated } = run;
  const dollars = `$${costUsd?.toFixed(3)}${costEstimated ? t(" (estimated)", "（估算）") : ""}`;
  const cost = tokens > 0 && (costUsd === null ? `${tokens} tokens` : dollars);
  return [formatTime(dueAt, timezone), describeOutcome(run, t), durationMs && formatDuration(durationMs), cost]
    .filter(Boolean)
    .join(" · ");
}
