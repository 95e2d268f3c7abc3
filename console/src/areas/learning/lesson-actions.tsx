import { Pencil } from "lucide-react";
import { api } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { Field } from "../../ui/fields.tsx";
import type { Lesson, Version } from "./lesson-state.ts";

type Decision = "approve" | "reject" | "rollback" | "archive" | "restore";

const decide = ({ id }: Lesson, decision: Decision, version?: number) =>
  api.POST("/api/lessons/{id}/decision", { params: { path: { id } }, body: { decision, version } });

/** What can be done with the version on show. It is named in the request, so that one unread is never approved. */
export function VersionActions({ lesson, shown }: { lesson: Lesson; shown: Version }) {
  const { version, approvedBy } = shown;
  if (version === lesson.proposedVersion) {
    return (
      <>
        <Action
          needs="admin"
          look="danger"
          label={t("Reject", "拒绝")}
          done={t(`Version ${version} is rejected.`, `已拒绝版本 ${version}。`)}
          run={() => decide(lesson, "reject", version)}
        />
        <Action
          needs="admin"
          look="primary"
          label={t(`Approve v${version}`, `批准 v${version}`)}
          done={t(`Version ${version} is in force.`, `版本 ${version} 已生效。`)}
          run={() => decide(lesson, "approve", version)}
        />
      </>
    );
  }
  if (version === lesson.activeVersion) {
    return lesson.state === "active" ? (
      <Action needs="admin" label={t("Archive", "归档")} run={() => decide(lesson, "archive")} />
    ) : (
      <Action needs="admin" look="primary" label={t("Restore", "恢复")} run={() => decide(lesson, "restore")} />
    );
  }
  return (
    approvedBy && (
      <Action
        needs="admin"
        look="primary"
        label={t(`Roll back to v${version}`, `回退到 v${version}`)}
        done={t(`Version ${version} is in force.`, `版本 ${version} 已生效。`)}
        run={() => decide(lesson, "rollback", version)}
      />
    )
  );
}

export function ProposeEdit({ id, shown, onProposed }: { id: number; shown: Version; onProposed(): void }) {
  async function propose(value: (name: string) => string) {
    const texts = { playbook: value("playbook"), skill: value("skill") };
    await api.POST("/api/lessons/{id}/versions", { params: { path: { id } }, body: texts });
    onProposed();
  }
  return (
    <FormAction
      needs="operator"
      wide
      icon={Pencil}
      label={t("Propose an edit", "提议修改")}
      title={t(`Edit version ${shown.version}`, `修改版本 ${shown.version}`)}
      done={t("It waits for an admin.", "已提交，等待管理员审核。")}
      run={propose}
    >
      <Field
        name="playbook"
        label={t("Playbook", "排查手册")}
        defaultValue={shown.playbook}
        rows={10}
        mono
        spellCheck="false"
      />
      <Field name="skill" label={t("Skill", "技能")} defaultValue={shown.skill} rows={10} mono />
    </FormAction>
  );
}
