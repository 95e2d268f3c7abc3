import { useState } from "react";
import { useNavigate } from "react-router";
import { t } from "../../preferences.ts";
import { ActionForm } from "../../ui/actions.tsx";
import { Field, type Options, Select } from "../../ui/fields.tsx";
import { Panel } from "../../ui/layout.tsx";
import type { Choices, Schedule } from "./queries.ts";
import { draftOf, linesOf, type Timing, timingOf } from "./timing.ts";
import { When } from "./when.tsx";
import { deliveryRules } from "./words.tsx";

type Work = Pick<
  Schedule,
  "prompt" | "playbook" | "agent" | "deliverTo" | "deliverWhen" | "sees" | "timeout" | "owner"
>;

interface Props {
  choices: Choices;
  /** Absent for a new one. */
  saved?: Schedule;
  save(definition: Partial<Timing> & Work, name: string): Promise<Schedule>;
}

const optionsOf = (names: string[]): Options => names.map((name) => [name, name]);

export function ScheduleForm({ choices, saved, save }: Props) {
  const navigate = useNavigate();
  const [timing, setTiming] = useState(() =>
    draftOf(saved ?? { cron: "0 9 * * 1-5", timezone: choices.timezone, skipDates: [] }),
  );

  async function submit(value: (name: string) => string) {
    const given = (name: string) => value(name).trim() || undefined;
    const work: Work = {
      ...{ prompt: given("prompt"), playbook: given("playbook"), timeout: given("timeout"), owner: given("owner") },
      ...{ agent: value("agent"), deliverTo: linesOf(value("deliverTo")), sees: linesOf(value("sees")) },
      deliverWhen: value("deliverWhen") as Work["deliverWhen"],
    };
    const { id } = await save({ ...timingOf(timing), ...work }, value("name").trim());
    await navigate(`/schedules/${id}`, { replace: true });
  }

  return (
    <ActionForm label={saved ? t("Save", "保存") : t("Create", "创建")} done={t("Saved.", "已保存。")} run={submit}>
      <Panel title={t("What", "内容")}>
        <div className="grid gap-3 sm:auto-cols-fr sm:grid-flow-col">
          {!saved && <Field isRequired name="name" label={t("Name", "名称")} maxLength={64} />}
          <Select
            name="playbook"
            label={t("Playbook", "排查手册")}
            defaultValue={saved?.playbook}
            options={[
              ["", t("None: only the prompt", "无，仅使用提示词")],
              ...optionsOf(including(choices.playbooks, saved?.playbook)),
            ]}
          />
          <Select
            name="agent"
            label={t("Agent", "智能体")}
            defaultValue={saved?.agent ?? "sre"}
            options={optionsOf(including(choices.agents, saved?.agent))}
          />
        </div>
        <Field
          name="prompt"
          rows={3}
          label={t("Prompt", "提示词")}
          hint={t(
            "What the agent is asked. Give a playbook, a prompt or both.",
            "要问智能体的内容。排查手册和提示词至少填一项。",
          )}
          defaultValue={saved?.prompt}
        />
      </Panel>
      <When draft={timing} onChange={setTiming} saved={saved} />
      <Panel title={t("Delivery", "投递")}>
        <div className="grid gap-3 sm:grid-cols-2">
          <Targets known={choices.targets} saved={saved?.deliverTo ?? []} />
          <Select
            name="deliverWhen"
            label={t("Deliver", "发送条件")}
            defaultValue={saved?.deliverWhen}
            options={Object.entries(deliveryRules())}
          />
        </div>
      </Panel>
      <Optional saved={saved} />
    </ActionForm>
  );
}

/** One that has left the config stays chosen, so that saving does not replace it unnoticed. */
const including = (names: string[], chosen?: string) => [...new Set(chosen ? [...names, chosen] : names)];

function Targets({ known, saved }: { known: string[]; saved: string[] }) {
  const [text, setText] = useState(saved.join("\n"));
  const unused = known.filter((target) => !linesOf(text).includes(target));
  return (
    <div className="space-y-2">
      <Field
        isRequired
        name="deliverTo"
        rows={2}
        label={t("Targets", "发送目标")}
        hint={t(
          "One on each line: CHANNEL:CHAT, room:NAME, person:NAME, team:NAME or oncall:ROTA",
          "每行一项：渠道:聊天、room:名称、person:名称 或 oncall:值班表",
        )}
        value={text}
        onChange={setText}
      />
      <Select
        hideLabel
        label={t("Add one from the config", "从配置中添加")}
        value=""
        options={[["", t("Add one from the config…", "从配置中添加…")], ...optionsOf(unused)]}
        onChange={(target) => setText([...linesOf(text), target].join("\n"))}
      />
    </div>
  );
}

const Optional = ({ saved }: Pick<Props, "saved">) => (
  <Panel title={t("Optional", "可选项")}>
    <div className="grid gap-3 sm:grid-cols-3">
      <Field
        name="sees"
        rows={1}
        label={t("Sees reports of", "参考报告")}
        hint={t(
          "A schedule on each line, or “previous” for its own last report",
          "每行一个定时任务；previous 表示自己的上一份报告",
        )}
        defaultValue={saved?.sees.join("\n")}
      />
      <Field
        name="timeout"
        label={t("Timeout", "超时")}
        hint={t("By default 10m, or 3m with a playbook", "默认 10m，有排查手册时为 3m")}
        defaultValue={saved?.timeout}
      />
      <Field
        name="owner"
        label={t("Owner", "负责人")}
        hint={t("Who is told of trouble, such as person:NAME", "出问题时通知谁，例如 person:名称")}
        defaultValue={saved?.owner}
      />
    </div>
  </Panel>
);
