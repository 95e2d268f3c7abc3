import { api, body, type Item } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Filters, SearchFilter, useSearch } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { SkillOrigin } from "./skill-origin.ts";

type Skill = Item<"/api/skills">;

export default function Skills() {
  const skills = useData(["skills"], () => body(api.GET("/api/skills")), ["skill", "plugin"]);
  const fits = useSearch();
  const problems = skills.data?.problems ?? [];
  const columns: Column<Skill>[] = [
    { title: t("Skill", "技能"), cell: ({ name }) => <span className="md:whitespace-nowrap">{name}</span> },
    { title: t("From", "来源"), cell: ({ origin }) => <SkillOrigin of={origin} /> },
    {
      title: t("When it is used", "适用场景"),
      cell: ({ description }) => <p className="line-clamp-2 text-muted wrap-anywhere">{description}</p>,
    },
  ];
  return (
    <Page
      title={t("Skills", "技能")}
      about={t("Know-how that an agent reads when a task calls for it.", "智能体在任务需要时查阅的操作知识。")}
    >
      {problems.length > 0 && (
        <Panel title={t("Could not be loaded", "无法加载")}>
          {problems.map((problem) => (
            <p key={problem} className="text-warning wrap-anywhere">
              {problem}
            </p>
          ))}
        </Panel>
      )}
      <Filters>
        <SearchFilter label={t("Search skills", "搜索技能")} />
      </Filters>
      <Panel flush>
        <Loaded query={skills}>
          {({ items }) => (
            <Table
              rows={items.filter(fits)}
              columns={columns}
              keyOf={({ name }) => name}
              linkOf={({ name }) => `/learning/skills/${encodeURIComponent(name)}`}
              empty={<Empty title={t("No skill matches", "没有匹配的技能")} />}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
