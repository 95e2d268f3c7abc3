import { useState } from "react";
import { Link, useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import type { Paths, Tool } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { ActionForm } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { dateTime } from "../../ui/format.ts";
import { Code, Facts, Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { ArgumentField, argumentsFrom, parametersOf } from "./arguments.tsx";
import { Effect, useToolbox } from "./toolbox.ts";

type ToolOutcome = Paths["/api/tools/{name}/call"]["post"]["responses"][200]["content"]["application/json"];

const Status = badgesFor<ToolOutcome["status"]>({
  ok: ["success", "Done", "完成"],
  empty: ["neutral", "Nothing matched", "无匹配结果"],
  failed: ["danger", "Failed", "失败"],
  unknown: ["warning", "May have taken effect", "可能已生效"],
  refused: ["danger", "Refused", "已拒绝"],
  waiting: ["warning", "Waits for approval", "等待审批"],
});

function Outcome({ outcome }: { outcome: ToolOutcome }) {
  const mayApprove = useCan("operator");
  if (outcome.status === "empty") return <Facts items={[[t("Searched", "查找范围"), outcome.searched]]} />;
  if (outcome.status === "waiting") {
    return (
      <>
        <p>{t("Nothing has run yet. It runs once it is approved.", "尚未执行，审批通过后才会运行。")}</p>
        {mayApprove && (
          <Link to="/approvals" className="link">
            {t("Go to the approvals", "前往审批")}
          </Link>
        )}
      </>
    );
  }
  if (outcome.status !== "ok") {
    return (
      <Facts
        items={[
          [t("Reason", "原因"), outcome.reason],
          [t("What to try", "建议"), outcome.tryInstead],
        ]}
      />
    );
  }
  const { text, query, range, partial } = outcome.evidence;
  return (
    <>
      <Code>{text}</Code>
      <Facts
        items={[
          [t("Missing", "缺失部分"), partial],
          [t("Query", "查询"), query],
          [t("Period", "时间范围"), range && `${dateTime(range.from)} – ${dateTime(range.to)}`],
          [t("Ran on", "运行于"), outcome.host],
        ]}
      />
    </>
  );
}

function Bench({ tool, agent }: { tool: Tool; agent?: string }) {
  const [outcome, setOutcome] = useState<ToolOutcome>();
  const parameters = parametersOf(tool);
  async function run(value: (name: string) => string) {
    setOutcome(undefined);
    const call = { agent, args: argumentsFrom(parameters, value) };
    setOutcome(await body(api.POST("/api/tools/{name}/call", { params: { path: { name: tool.name } }, body: call })));
  }
  return (
    <div className="grid items-start gap-4 lg:grid-cols-[2fr_3fr]">
      <Panel title={t("Arguments", "参数")}>
        <ActionForm label={t("Run", "运行")} run={run}>
          {parameters.length === 0 && <p className="text-muted">{t("It takes none.", "无需参数。")}</p>}
          {parameters.map((parameter) => (
            <ArgumentField key={parameter.name} {...parameter} />
          ))}
        </ActionForm>
      </Panel>
      <Panel
        title={t("Result", "结果")}
        actions={<span role="status">{outcome && <Status of={outcome.status} />}</span>}
      >
        {outcome ? (
          <Outcome outcome={outcome} />
        ) : (
          <Empty title={t("Run it to see the result", "运行后在此查看结果")}>
            {t(
              "This is a real call in your name, with no model. It passes the guard and is audited like any other.",
              "这是以你的名义发起的真实调用，不经过模型，同样受安全策略约束并记入审计日志。",
            )}
          </Empty>
        )}
      </Panel>
    </div>
  );
}

export default function Playground() {
  const { name = "" } = useParams();
  const { agent, tools, search } = useToolbox();
  const tool = tools.data?.items.find((known) => known.name === name);
  const about = tool && (
    <>
      <Effect of={tool.effect} />
      <span className="wrap-anywhere">{tool.description}</span>
    </>
  );
  const missing = <Empty title={t("This agent has no tool of that name", "该智能体没有这个工具")} />;
  return (
    <Page title={name} about={about} back={{ to: `/settings/tools${search}`, label: t("Tools", "工具") }}>
      <Loaded query={tools}>{() => (tool ? <Bench key={name} tool={tool} agent={agent} /> : missing)}</Loaded>
    </Page>
  );
}
