import { Circle, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "../../api/client.ts";
import { prefer, t, usePreferences } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Panel } from "../../ui/layout.tsx";
import type { Summary } from "./panels.tsx";

interface Step {
  isDone: boolean;
  title: string;
  how: string;
  action?: ReactNode;
}

const addTable = (table: string, manual: string) =>
  t(
    `Add [${table}.NAME] to the config and restart. See docs/${manual}.`,
    `在配置中添加 [${table}.NAME] 并重启，详见 docs/${manual}。`,
  );

const stepsOf = (setup: Summary["setup"]): Step[] => [
  {
    isDone: setup.hasModel,
    title: t("Choose a model", "选择模型"),
    how: t(
      "Set OPENAI_API_KEY or ANTHROPIC_API_KEY and restart. Until then, Dutyroom reports only what it can measure.",
      "设置 OPENAI_API_KEY 或 ANTHROPIC_API_KEY 并重启。在此之前，值班室只报告它能测量的内容。",
    ),
  },
  {
    isDone: setup.hasAnswered,
    title: t("Get a first answer", "获得第一个回答"),
    how: t("Try “How is this host doing?”", "试着问“这台主机的状况如何？”"),
    action: (
      <Link to="/chat" className={buttonClass("primary")}>
        {t("Ask a question", "去提问")}
      </Link>
    ),
  },
  {
    isDone: setup.hasHadIncident,
    title: t("See an alert become an incident", "看告警如何成为故障"),
    how: t("It is routed and investigated like a real one.", "它会像真实告警一样被路由和调查。"),
    action: (
      <Action
        needs="operator"
        label={t("Send a test alert", "发送测试告警")}
        done={t("Sent. Resolve its incident when you have seen it.", "已发送。看过之后请解决该故障。")}
        run={() => api.POST("/api/alerts/test", { body: {} })}
      />
    ),
  },
  { isDone: setup.hasChannel, title: t("Connect a chat", "连接群聊"), how: addTable("channels", "channels/README.md") },
  { isDone: setup.hasPeople, title: t("Name your team", "添加团队成员"), how: addTable("people", "configuration.md") },
  {
    isDone: setup.hasAlertSource,
    title: t("Receive real alerts", "接收真实告警"),
    how: addTable("alert_sources", "alert-sources.md"),
  },
  {
    isDone: setup.hasDataSource,
    title: t("Connect metrics and logs", "接入指标和日志"),
    how: addTable("sources", "sources/prometheus.md"),
  },
];

export function Checklist({ setup }: Pick<Summary, "setup">) {
  const { checklist } = usePreferences();
  const steps = stepsOf(setup);
  const done = steps.filter(({ isDone }) => isDone).length;
  if (checklist === "hidden" || done === steps.length) return null;
  return (
    <Panel
      flush
      title={t(`Get started: ${done} of ${steps.length} done`, `开始使用：已完成 ${done} / ${steps.length}`)}
      actions={
        <Button look="quiet" onPress={() => prefer({ checklist: "hidden" })}>
          {t("Hide", "隐藏")}
        </Button>
      }
    >
      <ol className="divide-y">
        {steps.map(({ isDone, title, how, action }) => (
          <li key={title} className="flex gap-3 px-4 py-2.5">
            {isDone ? (
              <CircleCheck
                role="img"
                aria-label={t("Done", "已完成")}
                className="mt-0.5 size-4 shrink-0 text-success"
              />
            ) : (
              <Circle aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />
            )}
            <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
              <div className="flex-1 basis-64">
                <p className={isDone ? "text-muted" : "font-medium"}>{title}</p>
                {!isDone && <p className="text-muted">{how}</p>}
              </div>
              {!isDone && action}
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
