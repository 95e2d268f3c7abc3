import { inlineCode, literal } from "../../../core/chat/markdown.ts";
import type { Action } from "../../../core/chat/message.ts";
import type { Db } from "../../../core/db/store.ts";
import type { Saying } from "../../../core/outbox/post.ts";
import type { Translate } from "../../../core/util/language.ts";
import { formatMatchers } from "../../labels/matchers.ts";
import type { Standing } from "../playbooks/known-causes.ts";
import { NO_ALERT, parseStoredPlaybook } from "../playbooks/load.ts";
import { showCall, showCondition } from "./draft.ts";
import { recordOf, stateOf, versionsOf } from "./lessons.ts";
import type { Lesson } from "./tables.ts";

export const standingWord = (standing: Standing, t: Translate): string =>
  ({ doubted: t("doubted", "存疑"), trial: t("on trial", "试用中"), proven: t("proven", "已验证") })[standing];

export function stateWords(lesson: Lesson, t: Translate): string {
  const { activeVersion, proposedVersion } = lesson;
  const waiting = t(`version ${proposedVersion} waits for an admin`, `版本 ${proposedVersion} 待管理员审批`);
  const active = t(`version ${activeVersion} is in force`, `版本 ${activeVersion} 已生效`);
  return {
    proposed: waiting,
    active: proposedVersion ? active + t(", ", "，") + waiting : active,
    rejected: t("rejected", "已拒绝"),
    archived: t("archived", "已归档"),
  }[stateOf(lesson)];
}

/** What the version that waits, or else the one in force, would do. */
export async function lessonCard(db: Db, lesson: Lesson): Promise<Saying> {
  const { id, name, incidentId, proposedVersion, activeVersion } = lesson;
  const versions = await versionsOf(db, lesson);
  const shown = versions.find(({ version }) => version === (proposedVersion ?? activeVersion)) ?? versions[0];
  const { matchers, checks, cause } = parseStoredPlaybook(name, shown?.playbook ?? "");
  const record = await recordOf(db, lesson);
  return (t) => {
    const actions: Action[] = [
      { label: t("Approve", "批准"), command: `/lesson approve ${id} ${proposedVersion}`, style: "primary" },
      { label: t("Reject", "拒绝"), command: `/lesson reject ${id} ${proposedVersion}`, style: "danger" },
    ];
    const steps = checks.map(({ shows, ...check }) =>
      `- ${inlineCode(showCall(check))} ${shows ? literal(showCondition(shows, t)) : ""}`.trimEnd(),
    );
    const alerts =
      matchers === NO_ALERT
        ? t("no alert, until a new version mends its matchers", "（匹配条件无效，新版本修正前不适用于任何告警）")
        : inlineCode(formatMatchers(matchers));
    const parts = [
      cause
        ? t(
            `For ${alerts}, it blames **${literal(cause.says)}** when:`,
            `对于 ${alerts}，满足以下条件时判定为 **${literal(cause.says)}**：`,
          )
        : t(
            `For ${alerts}, it runs these checks. It blames nothing, as none was seen to differ clearly once the incident was over.`,
            `对于 ${alerts}，将执行以下检查。故障结束后未见它们有明显变化，因此不判定原因。`,
          ),
      steps.join("\n"),
      cause?.fix && t("Fix: ", "修复：") + literal(cause.fix),
      cause?.remedy && t("It asks for approval to run ", "将提请审批后执行 ") + inlineCode(showCall(cause.remedy)),
      record &&
        `${t("Standing: ", "可信度：")}${standingWord(record.standing, t)}${t(
          `. Blamed in ${record.uses}, right in ${record.right}, wrong in ${record.wrong}.`,
          `。判定 ${record.uses} 次，正确 ${record.right} 次，错误 ${record.wrong} 次。`,
        )}`,
      t(
        `\`/lesson diff ${id}\` shows the playbook and the skill, or what changed in them.`,
        `发送 \`/lesson diff ${id}\` 查看排查手册与技能的内容或改动。`,
      ),
    ];
    const card = {
      title: t(`Lesson ${id}, from #${incidentId}`, `经验 ${id}，来自 #${incidentId}`),
      fields: [{ label: t("State", "状态"), value: stateWords(lesson, t) }],
      actions: proposedVersion ? actions : undefined,
    };
    return { card, text: parts.filter(Boolean).join("\n\n") };
  };
}
