import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { api, body } from "../../api/client.ts";
import { locale, t } from "../../preferences.ts";
import { Field, type Options, Select } from "../../ui/fields.tsx";
import { Panel } from "../../ui/layout.tsx";
import { useAfterTyping } from "../../ui/typing.ts";
import type { Schedule } from "./queries.ts";
import { draftOf, type TimingDraft, timingOf } from "./timing.ts";
import { NextTimes, timingInWords } from "./words.tsx";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

/** By cron's numbers. 1 January 2024 was a Monday. */
const weekdays = (): Options =>
  [1, 2, 3, 4, 5, 6, 7].map((day) => [
    String(day % 7),
    new Date(2024, 0, day).toLocaleDateString(locale(), { weekday: "long" }),
  ]);

interface Props {
  draft: TimingDraft;
  onChange(draft: TimingDraft): void;
  /** The schedule that is being edited. */
  saved?: Schedule;
}

export function When({ draft, onChange, saved }: Props) {
  const zones = useId();
  const { kind } = draft;
  const bound = (name: keyof TimingDraft) => ({
    value: draft[name],
    onChange: (value: string) => onChange({ ...draft, [name]: value }),
  });
  // The browser's picker cannot hold a time with an offset.
  const moment = { ...bound("at"), type: /(Z|[+-]\d\d:\d\d)$/.test(saved?.at ?? "") ? "text" : "datetime-local" };
  return (
    <Panel title={t("When", "时间")}>
      <div className="grid gap-4 lg:grid-cols-2">
        <div className="grid content-start gap-3 sm:grid-cols-2">
          <Select
            label={t("Repeat", "重复")}
            {...bound("kind")}
            options={[
              ["daily", t("Every day", "每天")],
              ["weekdays", t("Monday to Friday", "周一至周五")],
              ["weekly", t("Every week", "每周")],
              ["every", t("At an interval", "固定间隔")],
              ["once", t("Once", "仅一次")],
              ["cron", t("By a cron pattern", "Cron 表达式")],
            ]}
          />
          {kind === "weekly" && <Select label={t("Day", "星期")} options={weekdays()} {...bound("weekday")} />}
          {["daily", "weekdays", "weekly"].includes(kind) && (
            <Field isRequired type="time" label={t("Time", "时刻")} {...bound("time")} />
          )}
          {kind === "cron" && (
            <Field
              isRequired
              mono
              label={t("Pattern", "表达式")}
              hint={t("Minute, hour, day, month, weekday", "分、时、日、月、星期")}
              {...bound("cron")}
            />
          )}
          {kind === "every" && (
            <>
              <Field
                isRequired
                label={t("Interval", "间隔")}
                hint={t("Such as 30m, 6h or 2d", "例如 30m、6h 或 2d")}
                {...bound("every")}
              />
              <Field label={t("Starting (optional)", "起始时间（可选）")} {...moment} />
            </>
          )}
          {kind === "once" && <Field isRequired label={t("Date and time", "日期和时间")} {...moment} />}
          <label className="flex min-w-0 flex-col gap-1">
            <span className="font-medium">{t("Time zone", "时区")}</span>
            <input
              required
              list={zones}
              className="field"
              value={draft.timezone}
              onChange={({ target }) => onChange({ ...draft, timezone: target.value })}
            />
          </label>
          <datalist id={zones}>
            {ZONES.map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
          <div className="sm:col-span-2">
            <Field
              rows={2}
              label={t("Days off (optional)", "跳过日期（可选）")}
              hint={t(
                "One on each line: 2027-05-01, or 2027-10-01..2027-10-07",
                "每行一项：2027-05-01，或 2027-10-01..2027-10-07",
              )}
              {...bound("skipDates")}
            />
          </div>
        </div>
        <div
          role="status"
          aria-label={t("Next times", "接下来的时间")}
          className="min-h-32 space-y-2 self-start rounded-md bg-canvas p-3"
        >
          <Preview draft={draft} saved={saved} />
        </div>
      </div>
    </Panel>
  );
}

function Preview({ draft, saved }: Omit<Props, "onChange">) {
  const typed = useAfterTyping(draft);
  const timing = timingOf(typed);
  // An interval that is left alone goes on counting from when it was set, which a preview cannot know.
  const isKept = saved?.state === "active" && JSON.stringify(timing) === JSON.stringify(timingOf(draftOf(saved)));
  const { data, error } = useQuery({
    queryKey: ["schedule-preview", timing],
    queryFn: async () => timing && { timing, ...(await body(api.POST("/api/schedules/preview", { body: timing }))) },
    enabled: timing !== undefined,
    placeholderData: keepPreviousData,
  });
  if (timing && error) return <p className="whitespace-pre-line text-danger wrap-anywhere">{error.message}</p>;
  if (!timing || !data)
    return <p className="text-muted">{t("Its next times will show here.", "接下来的运行时间会显示在这里。")}</p>;
  return (
    <>
      <p className="font-medium">{timingInWords(data.timing)}</p>
      <NextTimes times={isKept ? saved.nextRuns : data.nextRuns} />
    </>
  );
}
