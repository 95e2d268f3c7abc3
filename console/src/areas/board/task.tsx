import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Task } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { count, duration, spentDollars, timeOfDay } from "../../ui/format.ts";
import { Facts } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Finding } from "../sessions/contents.tsx";
import { isOpen, State } from "./states.tsx";

const Kind = badgesFor<Task["messages"][number]["kind"]>({
  brief: ["neutral", "Brief", "任务"],
  report: ["success", "Report", "汇报"],
  failure: ["danger", "Failure", "失败"],
  notice: ["warning", "Note", "说明"],
});

const amountOf = ({ tokens, usd, estimated }: { tokens: number; usd: number; estimated?: boolean }) =>
  `${count(Math.round(tokens))} tokens${usd > 0 ? `, ${spentDollars(usd, estimated)}` : ""}`;

export function TaskDetails({ task, close }: { task: Task; close(): void }) {
  const { id, state, member, askedBy, tries, spent, share, memberSessionId, createdAt, endedAt } = task;
  return (
    <>
      <Facts
        items={[
          [t("State", "状态"), <State key="state" of={state} />],
          [t("Member", "成员"), t(`${member}, asked by ${askedBy}`, `${member}，由 ${askedBy} 委派`)],
          [t("Tries", "尝试次数"), tries > 1 && tries],
          [t("Ended after", "历时"), endedAt && duration(Date.parse(endedAt) - Date.parse(createdAt))],
          [t("Spent", "已用"), spent.tokens > 0 && amountOf(spent)],
          [t("Budget", "预算"), share && amountOf(share)],
        ]}
      />
      <Messages tasks={[task]} />
      <Cited task={task} />
      <div className="flex flex-wrap justify-end gap-2">
        {isOpen(state) && (
          <Action
            needs="operator"
            look="danger"
            label={t("Cancel the task", "取消任务")}
            done={t("Cancelled. The rest of the team carries on.", "已取消，团队其余成员继续工作。")}
            run={() => api.POST("/api/board/{id}/cancel", { params: { path: { id } } })}
          />
        )}
        {memberSessionId && (
          <Link to={`/sessions/${memberSessionId}`} className={buttonClass()}>
            {t("Replay its steps", "回放步骤")}
          </Link>
        )}
        <Button onPress={close}>{t("Close", "关闭")}</Button>
      </div>
    </>
  );
}

/** What the tasks' askers and members said to each other, oldest first. */
export function Messages({ tasks }: { tasks: Task[] }) {
  const messages = tasks
    .flatMap((task) => task.messages.map((message, at) => ({ ...message, task, key: `${task.id}-${at}` })))
    .sort((a, b) => a.at.localeCompare(b.at));
  return (
    <ol className="space-y-3">
      {messages.map(({ key, at, kind, from, text, task }) => (
        <li key={key} className="space-y-1 border-l-2 pl-3">
          <div className="flex flex-wrap items-center gap-x-2">
            <Kind of={kind} />
            <span className="font-medium">{from ?? t("Dutyroom", "值班室")}</span>
            {tasks.length > 1 && <span className="text-muted wrap-anywhere">{`T${task.id} ${task.name}`}</span>}
            <time dateTime={at} className="ml-auto text-xs text-muted tabular-nums">
              {timeOfDay(at)}
            </time>
          </div>
          <Markdown>{text}</Markdown>
        </li>
      ))}
    </ol>
  );
}

function Cited({ task: { id } }: { task: Task }) {
  const query = useData(
    ["task-evidence", id],
    () => body(api.GET("/api/board/{id}/evidence", { params: { path: { id } } })),
    ["task"],
  );
  return (
    <section className="space-y-2">
      <h3 className="font-semibold">{t("Evidence", "证据")}</h3>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="text-muted">{t("Its messages cite none.", "消息中没有引用证据。")}</p>
          ) : (
            items.map((found) => (
              <details
                key={found.number}
                open={items.length === 1}
                className="space-y-2 rounded-md border px-3 open:pb-3"
              >
                <summary className="m-0 cursor-pointer py-2 font-medium">{`[E${found.number}] ${found.tool}`}</summary>
                <Finding found={found} />
              </details>
            ))
          )
        }
      </Loaded>
    </section>
  );
}
