import type { ReactNode } from "react";
import { api, body, type Item } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { LessonState } from "./lesson-state.ts";

function LessonTable({ only, empty }: { only?: "waiting"; empty: ReactNode }) {
  const list = useList(
    ["lessons", only],
    (cursor) => body(api.GET("/api/lessons", { params: { query: { only, cursor, limit: 50 } } })),
    ["skill"],
  );
  const columns: Column<Item<"/api/lessons">>[] = [
    { title: t("Lesson", "经验"), cell: ({ name }) => name },
    { title: t("State", "状态"), cell: ({ state }) => <LessonState of={only ? "proposed" : state} /> },
    {
      title: t("Version", "版本"),
      cell: ({ activeVersion, proposedVersion }) =>
        [activeVersion, proposedVersion].flatMap((version) => (version ? `v${version}` : [])).join(" → "),
    },
    { title: t("From incident", "来源故障"), phone: "labelled", cell: ({ incidentId }) => `#${incidentId}` },
    { title: t("Learned", "学到于"), cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  return (
    <PagedTable
      list={list}
      columns={columns}
      keyOf={({ id }) => id}
      linkOf={({ id }) => `/learning/lessons/${id}`}
      empty={empty}
    />
  );
}

export default function Lessons() {
  const nothingLearned = (
    <Empty title={t("Nothing has been learned yet", "还没有学到经验")}>
      {t(
        "Confirm an incident's cause with /cause. Once it is over, Dutyroom proposes how to recognise it next time.",
        "用 /cause 确认故障原因。故障结束后，值班室会提议下次如何识别它。",
      )}
    </Empty>
  );
  return (
    <Page
      title={t("Lessons", "经验")}
      about={t(
        "A skill and a playbook, learned from an incident. Neither does anything until an admin approves it.",
        "从故障中学到的技能和排查手册，经管理员批准后才会生效。",
      )}
    >
      <Panel flush title={t("To review", "待审核")}>
        <LessonTable only="waiting" empty={<Empty title={t("Nothing waits for review", "没有待审核的内容")} />} />
      </Panel>
      <Panel flush title={t("All lessons", "全部经验")}>
        <LessonTable empty={nothingLearned} />
      </Panel>
    </Page>
  );
}
