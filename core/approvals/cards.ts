import { codeBlock, inlineCode, literal } from "../chat/markdown.ts";
import type { Message } from "../chat/message.ts";
import type { Actor } from "../chat/roles.ts";
import type { ToolArgs } from "../tools/tool.ts";
import { formatDuration, formatTime } from "../util/clock.ts";
import type { Translate, Worded } from "../util/language.ts";
import { clip } from "../util/text.ts";
import type { Approval, ToolRequest } from "./tables.ts";

const LONGEST_SUMMARY = 300;
/** Characters that draw nothing or reorder their neighbours, so that a reader would approve what they cannot see. */
const INVISIBLE = /[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u007f-\u009f]/gu;

const escaped = (character: string): string =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const showArgs = (args: ToolArgs, indent = 2): string =>
  JSON.stringify(args, null, indent).replace(INVISIBLE, escaped);

export const summarise = ({ tool, args }: ToolRequest): string => clip(`${tool} ${showArgs(args, 0)}`, LONGEST_SUMMARY);

const approverNames = ({ approvers }: Approval): string => approvers.map(({ actor }) => actor.name).join(", ");

function placeOf({ runOn, host }: Approval, t: Translate): string {
  if (runOn) return t(`a worker labelled ${runOn}`, `带 ${runOn} 标签的工作节点`);
  return host ?? t("any worker", "任一工作节点");
}

export const requestCard =
  (approval: Approval, now: Date): Worded<Message> =>
  (t) => {
    const { id, request, expiresAt, approversNeeded } = approval;
    const [approve, deny] = [`/approve ${id}`, `/deny ${id}`];
    const left = formatDuration(expiresAt.getTime() - now.getTime());
    const needed = { label: t("Needs", "需要"), value: t("two different operators", "两位不同的操作员批准") };
    return {
      card: {
        title: t(`Approve ${request.tool}?`, `是否批准 ${request.tool}？`),
        severity: "warning",
        fields: [
          { label: t("Runs on", "执行位置"), value: placeOf(approval, t) },
          { label: t("Asked by", "发起人"), value: request.actor.name },
          { label: t("Expires", "过期时间"), value: `${formatTime(expiresAt, "UTC")} (${left})` },
          ...(approversNeeded > 1 ? [needed] : []),
          ...(request.concern ? [{ label: t("Why ask", "原因"), value: clip(request.concern, LONGEST_SUMMARY) }] : []),
        ],
        actions: [
          { label: t("Approve", "批准"), command: approve, style: "primary" },
          { label: t("Deny", "拒绝"), command: deny, style: "danger" },
        ],
      },
      text: [
        codeBlock(showArgs(request.args), "json"),
        t(
          `Send ${inlineCode(approve)} or ${inlineCode(deny)}. No answer means no.`,
          `请发送 ${inlineCode(approve)} 或 ${inlineCode(deny)}。过期视为拒绝。`,
        ),
      ].join("\n\n"),
    };
  };

/** Where a request stands, in plain text. */
export function standing(approval: Approval, t: Translate, by?: Actor): string {
  const names = approverNames(approval);
  switch (approval.state) {
    case "pending":
      return names
        ? t(`Approved by ${names}; another operator must approve too.`, `${names} 已批准，还需另一位操作员批准。`)
        : t("Waiting for approval.", "等待批准。");
    case "approved":
      return t(`Approved by ${names}.`, `${names} 已批准。`);
    case "denied":
      return t(
        `Denied${by ? ` by ${by.name}` : ""}. Nothing was run.`,
        `已被${by ? ` ${by.name} ` : ""}拒绝，未执行。`,
      );
    case "expired":
      return t("Expired without approval. Nothing was run.", "已过期，视为拒绝，未执行。");
    case "void":
      return approval.restored
        ? t(
            "Voided, because a backup was restored. It may have run after the backup was taken, so check before asking again.",
            "因恢复了备份，此请求已作废。它可能在备份之后执行过，请先确认再重新发起。",
          )
        : t("Withdrawn. Nothing was run.", "已撤回，未执行。");
  }
}

/** Takes the card's place. It is short, because a platform that cannot edit shows it as a new message. */
export const decidedCard =
  (approval: Approval, by?: Actor): Worded<Message> =>
  (t) => ({
    card: {
      title: t(`Request ${approval.id}`, `请求 ${approval.id}`),
      severity: approval.state === "approved" ? "ok" : "info",
    },
    text: `${inlineCode(summarise(approval.request))}\n\n${literal(standing(approval, t, by))}`,
  });
