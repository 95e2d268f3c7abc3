import { t } from "../../preferences.ts";
import { Field, Select } from "../../ui/fields.tsx";

/** The terms of a silence, as the fields `duration` and `reason`. */
export const SilenceTerms = ({ onDuration }: { onDuration?(duration: string): void }) => (
  <>
    <Select
      name="duration"
      label={t("For", "时长")}
      defaultValue="1h"
      onChange={onDuration}
      options={[
        ["30m", t("30 minutes", "30 分钟")],
        ["1h", t("1 hour", "1 小时")],
        ["2h", t("2 hours", "2 小时")],
        ["4h", t("4 hours", "4 小时")],
        ["8h", t("8 hours", "8 小时")],
        ["1d", t("1 day", "1 天")],
        ["3d", t("3 days", "3 天")],
        ["7d", t("7 days", "7 天")],
      ]}
    />
    <Field name="reason" label={t("Reason", "原因")} maxLength={1000} />
  </>
);

export function MomentField({ name, label, isRequired }: { name: string; label: string; isRequired?: boolean }) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const hint = t(`In your time zone, ${zone}.`, `按你所在的时区（${zone}）。`);
  return (
    <Field
      type="datetime-local"
      {...{ name, label, isRequired }}
      hint={isRequired ? hint : hint + t(" Empty means now.", "留空表示现在。")}
    />
  );
}

/** What a `MomentField` holds, as the API takes it. */
export const instantOf = (local: string): string => new Date(local).toISOString();
