import {
  Bell,
  Bot,
  Flag,
  KeyRound,
  type LucideIcon,
  MailX,
  Play,
  ShieldCheck,
  Shrink,
  Sparkles,
  User,
  UserX,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { MirrorLine } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Badge, badgesFor } from "../../ui/badge.tsx";
import { count, spentDollars } from "../../ui/format.ts";
import { Code, Facts } from "../../ui/layout.tsx";
import { Posted, Result } from "./contents.tsx";
import { addressOf } from "./names.ts";

export interface Telling {
  icon: LucideIcon;
  title: string;
  badge?: ReactNode;
  /** One line, cut short where it does not fit. */
  gist?: string;
  /** Always on show. */
  said?: ReactNode;
  /** On show once the step is opened. */
  details?: ReactNode;
}

const Kind = badgesFor<string>({
  answer: ["accent", "Answer", "回答"],
  relay: ["neutral", "Relay", "转发"],
  alert: ["danger", "Alert", "告警"],
  findings: ["accent", "Findings", "排查结果"],
  recovery: ["success", "Recovery", "恢复"],
  approval: ["warning", "Approval", "审批"],
  report: ["accent", "Report", "报告"],
  notice: ["neutral", "Notice", "通知"],
});

/** How a call, a delivery, a request for approval or a run came out. */
const Outcome = badgesFor<string>({
  empty: ["neutral", "Nothing matched", "无结果"],
  failed: ["danger", "Failed", "失败"],
  unknown: ["warning", "Unknown", "未知"],
  refused: ["warning", "Refused", "已拒绝"],
  waiting: ["warning", "Waiting", "等待中"],
  pending: ["warning", "Asked", "待审批"],
  approved: ["success", "Approved", "已批准"],
  denied: ["danger", "Denied", "已拒绝"],
  expired: ["neutral", "Expired", "已过期"],
  void: ["neutral", "Withdrawn", "已作废"],
  no_model: ["warning", "No model", "没有模型"],
  limit: ["warning", "Limit reached", "已达上限"],
  cancelled: ["neutral", "Cancelled", "已取消"],
});

const typed = (text = "") => <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>;

/** Undefined for a line that adds nothing to the story. `sessionId` is the session on show. */
export function tell(line: MirrorLine, sessionId: string): Telling | undefined {
  const { actor, by, from, to, state = "", reason = "", agent, tool = "", args = {}, outcome, error = "" } = line;
  const [origin, target] = [from && addressOf(from), to && addressOf(to)];
  const figure = (name: string) => count(Number(line[name]));
  const trace: [string, ReactNode] = [t("Trace", "追踪 ID"), line.traceId];
  switch (line.type) {
    case "message.in": {
      const files = Array.isArray(line.attachments) ? line.attachments.map((name) => `📎 ${name}`) : [];
      return { icon: User, title: actor?.name ?? "", gist: origin, said: typed([line.text, ...files].join("\n")) };
    }
    case "run.steered":
      return {
        icon: User,
        title: by?.name ?? "",
        badge: <Badge>{t("Steered", "补充指示")}</Badge>,
        said: typed(line.text),
      };
    case "message.out":
      return {
        ...{ icon: Bot, title: t("Dutyroom", "值班室"), badge: <Kind of={line.kind ?? ""} />, gist: `→ ${target}` },
        said: <Posted line={line} sessionId={sessionId} />,
      };
    case "message.refused":
      return { icon: UserX, title: t(`${actor?.name} was turned away`, `已拒绝 ${actor?.name} 的消息`), gist: origin };
    case "model.replied": {
      const [input, output] = [figure("inputTokens"), figure("outputTokens")];
      const cost =
        line.costUsd === undefined
          ? t("Its price is not known", "价格未知")
          : spentDollars(line.costUsd, line.costEstimated);
      return {
        ...{ icon: Sparkles, title: line.model ?? "" },
        gist: t(`${input} in, ${output} out`, `输入 ${input}，输出 ${output}`),
        details: (
          <Facts
            items={[
              [t("Profile", "模型配置"), String(line.profile)],
              [t("Cost", "费用"), cost],
              [t("Run", "运行"), line.runId],
              trace,
            ]}
          />
        ),
      };
    }
    case "model.failed":
      return {
        icon: Sparkles,
        title: String(line.profile),
        badge: <Outcome of="failed" />,
        gist: error,
        details: <Code>{error}</Code>,
      };
    case "tool.finished":
      return {
        ...{ icon: Wrench, title: tool, gist: Object.keys(args).length > 0 ? JSON.stringify(args) : "" },
        badge: outcome && outcome.status !== "ok" && <Outcome of={outcome.status} />,
        details: <Result args={args} outcome={outcome} />,
      };
    case "approval.changed":
      return {
        icon: ShieldCheck,
        title: tool,
        badge: <Outcome of={state} />,
        gist: by?.name,
        details: <Result args={args} />,
      };
    case "delivery.ended":
      if (state === "sent") return undefined;
      return {
        icon: MailX,
        title: t(`Delivery to ${target}`, `发送到 ${target}`),
        badge: <Outcome of={state} />,
        gist: error,
        details: <Code>{error}</Code>,
      };
    case "alert.in": {
      const [firing, resolved] = [figure("firing"), figure("resolved")];
      const gist = t(`${firing} firing, ${resolved} resolved`, `${firing} 条触发，${resolved} 条恢复`);
      return { icon: Bell, title: t(`Alerts from ${line.source}`, `来自 ${line.source} 的告警`), gist };
    }
    case "access.granted":
      return {
        icon: KeyRound,
        title: t(
          `${by?.name} gave ${line.account} the role ${line.role}`,
          `${by?.name} 授予 ${line.account} ${line.role} 角色`,
        ),
      };
    case "context.compacted":
      return {
        icon: Shrink,
        title: t("History compacted", "历史已压缩"),
        gist: `${figure("tokensBefore")} → ${figure("tokensAfter")} tokens`,
      };
    case "run.started":
      return {
        icon: Play,
        title: line.resumed ? t(`${agent} resumed`, `${agent} 继续运行`) : t(`${agent} started`, `${agent} 开始运行`),
      };
    case "run.ended":
      return reason === "answered"
        ? undefined
        : { icon: Flag, title: t("Run ended", "运行结束"), badge: <Outcome of={reason} /> };
    default:
      return undefined;
  }
}
