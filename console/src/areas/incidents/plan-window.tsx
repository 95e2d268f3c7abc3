import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { FormAction } from "../../ui/actions.tsx";
import { Checkbox, Field } from "../../ui/fields.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { useAfterTyping } from "../../ui/typing.ts";
import { instantOf, MomentField, SilenceTerms } from "./fields.tsx";

const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

export const PlanWindow = () => (
  <FormAction
    needs="operator"
    look="primary"
    icon={Plus}
    label={t("Plan maintenance", "计划维护")}
    title={t("Plan a maintenance window", "计划维护窗口")}
    done={t("The window is planned, and the chats that it affects are told.", "维护窗口已设置，并已通知受影响的会话。")}
    run={(value) =>
      api.POST("/api/silences", {
        body: {
          matchers: linesOf(value("matchers")),
          startsAt: value("startsAt") ? instantOf(value("startsAt")) : undefined,
          duration: value("duration"),
          reason: value("reason"),
          // The box holds what it was ticked for, so that a quick edit cannot ride on it.
          confirm: value("confirm") === JSON.stringify([linesOf(value("matchers")), value("duration")]),
        },
      })
    }
  >
    <WindowFields />
  </FormAction>
);

function WindowFields() {
  const [matchers, setMatchers] = useState("");
  const [duration, setDuration] = useState("1h");
  return (
    <>
      <Field
        name="matchers"
        label={t("Matchers", "匹配条件")}
        hint={t(
          "On lines of their own, or with commas. All of them must fit.",
          "每行一条或用逗号分隔，全部符合的告警才会被静默。",
        )}
        placeholder={'service="checkout"\nenv=~"prod.*"'}
        onChange={setMatchers}
        rows={3}
        mono
        isRequired
        autoFocus
      />
      <MomentField name="startsAt" label={t("Starts", "开始")} />
      <SilenceTerms onDuration={setDuration} />
      <div
        role="status"
        aria-label={t("What it covers", "覆盖范围")}
        className="min-h-16 space-y-2 rounded-md bg-canvas p-3"
      >
        <Coverage matchers={linesOf(useAfterTyping(matchers))} duration={duration} />
      </div>
    </>
  );
}

function Coverage(request: { matchers: string[]; duration: string }) {
  const isBlank = request.matchers.length === 0;
  const { data, error } = useQuery({
    queryKey: ["window-preview", request],
    queryFn: async () => ({
      shownFor: JSON.stringify([request.matchers, request.duration]),
      ...(await body(api.POST("/api/silences/preview", { body: request }))),
    }),
    enabled: !isBlank,
    placeholderData: keepPreviousData,
  });
  if (!isBlank && error) return <p className="whitespace-pre-line text-danger wrap-anywhere">{error.message}</p>;
  if (isBlank || !data)
    return (
      <p className="text-muted">
        {t("What it would have covered lately will show here.", "这里会显示它近期会覆盖哪些告警。")}
      </p>
    );
  const { summary, targets, veryBroad, shownFor } = data;
  return (
    <>
      <Markdown>{t(summary.en, summary.zh)}</Markdown>
      {targets.length > 0 && (
        <p className="text-xs text-muted wrap-anywhere">{t("Will be told: ", "将通知：") + targets.join(", ")}</p>
      )}
      {veryBroad && (
        <Checkbox
          key={shownFor}
          name="confirm"
          value={shownFor}
          required
          label={t("Silence all this", "确认全部静默")}
        />
      )}
    </>
  );
}
