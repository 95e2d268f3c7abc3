import { PenLine, ThumbsDown, ThumbsUp } from "lucide-react";
import { type Answer, api, body } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import type { Conclusion } from "../../../api/schema.ts";
import { t } from "../../../preferences.ts";
import { Action, FormAction } from "../../../ui/actions.tsx";
import { badgesFor } from "../../../ui/badge.tsx";
import { Field } from "../../../ui/fields.tsx";
import { dateTime } from "../../../ui/format.ts";
import { Facts, Panel } from "../../../ui/layout.tsx";
import { Markdown } from "../../../ui/markdown.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { Citations } from "./cited.tsx";
import { about, useConclusion } from "./queries.ts";

type Judged = Answer<"/api/incidents/{id}/cause">;

const HEADLINE = "text-lg font-semibold tracking-tight wrap-anywhere";
const EYEBROW = "text-xs font-medium text-muted";

const Feedback = badgesFor({
  right: ["success", "Marked right", "已判定正确"],
  wrong: ["danger", "Marked wrong", "已判定有误"],
});

const Confidence = badgesFor({
  high: ["success", "High confidence", "把握高"],
  medium: ["warning", "Medium confidence", "把握中等"],
  low: ["neutral", "Low confidence", "把握低"],
});

export function Cause({ id }: { id: number }) {
  const conclusion = useConclusion(id);
  const judged = useData(["cause", id], () => body(api.GET("/api/incidents/{id}/cause", about(id))), ["incident"]);
  return (
    <Panel>
      <Loaded query={judged}>
        {({ confirmed, verdict }) => (
          <>
            {confirmed && <Confirmed id={id} {...confirmed} />}
            <Loaded query={conclusion}>
              {(found) => (found || !confirmed) && <Suspected id={id} conclusion={found} verdict={verdict} />}
            </Loaded>
            <div className="flex flex-wrap gap-2 empty:hidden">
              {verdict && (conclusion.data || !confirmed) && <Judge id={id} given={verdict.feedback} />}
              <RecordCause id={id} confirmed={confirmed} />
            </div>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

const Confirmed = ({ id, cause, fix, evidence, confirmedBy }: { id: number } & NonNullable<Judged["confirmed"]>) => (
  <div className="space-y-1 border-l-2 border-success pl-3">
    <h2 className={EYEBROW}>{t(`Cause, confirmed by ${confirmedBy}`, `原因（${confirmedBy} 已确认）`)}</h2>
    <p className={HEADLINE}>
      {cause} <Citations incident={id} numbers={evidence} />
    </p>
    <Facts items={[[t("Fix", "处理"), fix]]} />
  </div>
);

function Suspected({
  id,
  conclusion,
  verdict,
}: {
  id: number;
  conclusion: Conclusion | null;
  verdict: Judged["verdict"];
}) {
  const { cause, also = [], confidence, caveat, nextStep } = conclusion ?? {};
  const unknown = conclusion ? t("Inconclusive", "尚无定论") : t("No playbook has named one", "排查手册尚未给出原因");
  return (
    <div className="space-y-2">
      <div className="space-y-1">
        <h2 className={EYEBROW}>
          {t("Likely cause", "可能原因")} {verdict?.feedback && <Feedback of={verdict.feedback} />}
        </h2>
        <p className={`${HEADLINE} ${cause && verdict?.feedback === "wrong" ? "text-muted line-through" : ""}`}>
          {cause ? `${cause.service} · ${cause.kind}` : unknown}
        </p>
        {confidence && <Confidence of={confidence} />}
        {cause && (
          <p className="text-base wrap-anywhere">
            {cause.says} <Citations incident={id} numbers={cause.evidence} />
          </p>
        )}
        {also.map(({ service, kind, says, evidence }) => (
          <p key={`${service} ${kind}`} className="text-base wrap-anywhere">
            <strong>{t(`Also ${service} · ${kind}:`, `另有 ${service} · ${kind}：`)}</strong> {says}{" "}
            <Citations incident={id} numbers={evidence} />
          </p>
        ))}
      </div>
      {caveat && (
        <div className="text-warning">
          <Markdown>{caveat}</Markdown>
        </div>
      )}
      <Facts
        items={[
          [t("Weak lead", "薄弱线索"), !cause && verdict?.says],
          [t("Since", "开始于"), cause?.since && dateTime(cause.since)],
          [t("Next step", "下一步"), nextStep],
        ]}
      />
    </div>
  );
}

function Judge({ id, given }: { id: number; given: "right" | "wrong" | null }) {
  const give = (feedback: "right" | "wrong") => () =>
    api.POST("/api/incidents/{id}/feedback", { ...about(id), body: { feedback } });
  return (
    <>
      {given !== "right" && <Action needs="operator" icon={ThumbsUp} label={t("Right", "正确")} run={give("right")} />}
      {given !== "wrong" && (
        <Action needs="operator" icon={ThumbsDown} label={t("Wrong", "有误")} run={give("wrong")} />
      )}
    </>
  );
}

const RecordCause = ({ id, confirmed }: { id: number; confirmed: Judged["confirmed"] }) => (
  <FormAction
    needs="operator"
    look="quiet"
    icon={PenLine}
    label={t("Record the cause", "记录原因")}
    title={t(`What caused #${id}?`, `#${id} 的原因是什么？`)}
    run={(value) =>
      api.POST("/api/incidents/{id}/cause", {
        ...about(id),
        body: {
          cause: value("cause"),
          fix: value("fix").trim() || undefined,
          evidence: value("evidence").match(/\d+/g)?.map(Number) ?? [],
        },
      })
    }
  >
    <Field name="cause" label={t("Cause", "原因")} defaultValue={confirmed?.cause} rows={2} isRequired autoFocus />
    <Field name="fix" label={t("Fix", "处理办法")} defaultValue={confirmed?.fix ?? ""} />
    <Field
      name="evidence"
      label={t("Evidence that showed it", "相关证据")}
      defaultValue={confirmed?.evidence.map((number) => `E${number}`).join(" ")}
      placeholder="E1 E3"
      hint={t("With this, Dutyroom can learn to recognise it next time.", "指明证据后，值班室可以学会在下次识别它。")}
    />
  </FormAction>
);
