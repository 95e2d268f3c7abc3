import { Check, X } from "lucide-react";
import { Link } from "react-router";
import { api, type Item } from "../api/client.ts";
import { useMe } from "../api/me.ts";
import { t } from "../preferences.ts";
import { Action } from "../ui/actions.tsx";
import { badgesFor } from "../ui/badge.tsx";
import { Code, Facts } from "../ui/layout.tsx";
import { Time } from "../ui/time.tsx";

export type Approval = Item<"/api/approvals">;

const State = badgesFor<Approval["state"]>({
  pending: ["warning", "Waiting", "待审批"],
  approved: ["success", "Approved", "已批准"],
  denied: ["danger", "Denied", "已拒绝"],
  expired: ["neutral", "Expired", "已过期"],
  void: ["neutral", "Withdrawn", "已撤回"],
});

function resultOf({ outcome }: Approval) {
  if (!outcome) return undefined;
  if (outcome.status === "ok") return outcome.evidence.text;
  return outcome.status === "empty" ? t("It ran and gave no output.", "已执行，没有输出。") : outcome.reason;
}

const placeOf = ({ runOn, host }: Approval) =>
  runOn ? t(`A worker labelled ${runOn}`, `带 ${runOn} 标签的工作节点`) : (host ?? t("Any worker", "任一工作节点"));

/** A change that an agent proposes, exactly as it would run. One item of `/api/approvals`. */
export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, state, tool, approvedBy, approversNeeded } = approval;
  const me = useMe();
  const isWaiting = state === "pending";
  const result = state === "approved" && resultOf(approval);
  const request = { params: { path: { id } } };
  return (
    <article aria-label={`${tool} ${id}`} className="min-w-0 space-y-3 rounded-lg border bg-surface p-4">
      <div className="flex flex-wrap items-center gap-2">
        <span className="font-mono font-semibold wrap-anywhere">{tool}</span>
        <State of={state} />
        <span className="ml-auto text-muted">
          <Time at={approval.createdAt} />
        </span>
      </div>
      <Code>{approval.argsShown}</Code>
      <Facts
        items={[
          [t("Why ask", "原因"), approval.concern],
          [t("Runs on", "执行位置"), placeOf(approval)],
          [t("Asked by", "发起人"), `${approval.askedBy.name} · ${approval.agent}`],
          [t("Needs", "需要"), approversNeeded > 1 && t("Two different operators", "两位不同的操作员批准")],
          [t("Approved by", "批准人"), approvedBy.map(({ name }) => name).join(", ")],
          [t("Expires", "过期时间"), isWaiting && <Time key="expires" at={approval.expiresAt} />],
          [t("Result", "结果"), result && <Code key="result">{result}</Code>],
        ]}
      />
      <div className="flex flex-wrap items-center gap-2 empty:hidden">
        {isWaiting && !approvedBy.some((actor) => actor.id === me.id) && (
          <Action
            needs="operator"
            look="primary"
            icon={Check}
            label={t("Approve", "批准")}
            done={t("Your approval is recorded.", "已记录你的批准。")}
            run={() => api.POST("/api/approvals/{id}/approve", request)}
          />
        )}
        {isWaiting && (
          <Action
            needs="operator"
            look="danger"
            icon={X}
            label={t("Deny", "拒绝")}
            done={t("Denied. Nothing was run.", "已拒绝，未执行。")}
            run={() => api.POST("/api/approvals/{id}/deny", request)}
          />
        )}
        {me.role === "admin" && (
          <Link to={`/sessions/${approval.sessionId}`} className="link ml-auto">
            {t("See the session", "查看会话")}
          </Link>
        )}
      </div>
    </article>
  );
}
