import { and, desc, eq, inArray } from "drizzle-orm";
import { blockQuote, literal } from "../../core/chat/markdown.ts";
import type { Command } from "../../core/commands/command.ts";
import { headed } from "../../core/sessions/audience.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, clipMiddle, oneLine } from "../../core/util/text.ts";
import { withoutIncident } from "../steering/say.ts";
import { type Task, type TaskMessage, teamTasks } from "./tables.ts";

const MOST_SHOWN = 15;

export const boardCommand: Command = {
  name: "board",
  usage: "[TASK]",
  summary: (t) => t("the team's tasks here, or one task's messages", "查看团队任务，或某个任务的消息"),
  role: "viewer",
  async run(call) {
    const { tx, session, shared = session } = call;
    const asked = withoutIncident(call);
    const id = /^T?(\d{1,9})$/i.exec(asked)?.[1];
    const tasks = await tx
      .select()
      .from(teamTasks)
      .where(
        and(inArray(teamTasks.homeId, [session.id, shared.id]), asked ? eq(teamTasks.id, Number(id ?? 0)) : undefined),
      )
      .orderBy(desc(teamTasks.id))
      .limit(MOST_SHOWN);
    return headed(session, (t) => {
      const [task] = tasks;
      if (task) return asked ? describeTask(task, t) : describeBoard(tasks.toReversed(), task, t);
      return asked
        ? t("There is no such task here. /board lists them.", "这里没有这个任务，可用 /board 查看列表。")
        : t("Nothing has been delegated here.", "这里还没有委派过任务。");
    });
  },
};

const stateOf = ({ state }: Task, t: Translate) =>
  ({
    waiting: t("⏸ waiting", "⏸ 等待中"),
    running: t("⏳ running", "⏳ 进行中"),
    done: t("✅ done", "✅ 已完成"),
    failed: t("❌ failed", "❌ 失败"),
    skipped: t("⏭ skipped", "⏭ 已跳过"),
    cancelled: t("⏹ cancelled", "⏹ 已取消"),
  })[state];

function headline(task: Task, t: Translate): string {
  const { id, name, member, after, parentId, tries } = task;
  const needs = literal(after.join(", "));
  return [
    `**T${id} ${literal(oneLine(name))}**`,
    literal(member),
    stateOf(task, t),
    needs && t(`after ${needs}`, `依赖 ${needs}`),
    parentId && t(`for T${parentId}`, `属于 T${parentId}`),
    tries > 1 && t(`try ${tries}`, `第 ${tries} 次尝试`),
  ]
    .filter(Boolean)
    .join(" · ");
}

function describeBoard(tasks: Task[], { id }: Task, t: Translate): string {
  const latest = ({ messages }: Task) => literal(clip(oneLine(messages.at(-1)?.text.split("\n\n")[0] ?? ""), 120));
  return [
    ...tasks.map((task) => `${headline(task, t)}\n${latest(task)}`),
    t(`/board T${id} shows a task's messages.`, `/board T${id} 可查看任务的消息。`),
  ].join("\n\n");
}

function describeTask(task: Task, t: Translate): string {
  const describe = ({ kind, from, text }: TaskMessage) => {
    const label = {
      brief: t("Brief", "任务"),
      report: t("Report", "汇报"),
      failure: t("Failure", "失败"),
      notice: t("Note", "说明"),
    };
    return `**${label[kind]}${from ? ` · ${literal(from)}` : ""}**\n\n${blockQuote(clipMiddle(text, 2000))}`;
  };
  return [headline(task, t), ...task.messages.map(describe)].join("\n\n");
}
