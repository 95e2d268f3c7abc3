import { useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Code, Page, Panel } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Loaded } from "../../ui/states.tsx";
import { SkillOrigin } from "./skill-origin.ts";

const useSkill = (name: string, file?: string) =>
  useData(
    ["skill", name, file],
    () => body(api.GET("/api/skills/{name}", { params: { path: { name }, query: { file } } })),
    ["skill", "plugin"],
  );

export default function Skill() {
  const { name = "" } = useParams();
  const file = useFilter("file")[0] || undefined;
  const skill = useSkill(name).data;
  const opened = useSkill(name, file);
  const Text = !file || file.endsWith(".md") ? Markdown : Code;
  const about = skill && (
    <>
      <SkillOrigin of={skill.origin} />
      <span className="wrap-anywhere">{skill.description}</span>
    </>
  );
  const files = skill?.files.map((path): [string, string] => [path, path]) ?? [];
  return (
    <Page
      title={name}
      about={about}
      actions={
        files.length > 0 && (
          <SelectFilter name="file" label={t("File", "文件")} options={[["", "SKILL.md"], ...files]} />
        )
      }
      back={{ to: "/learning/skills", label: t("Skills", "技能") }}
    >
      <Panel>
        <Loaded query={opened}>{({ text }) => <Text>{text}</Text>}</Loaded>
      </Panel>
    </Page>
  );
}
