import { stopWork } from "../../core/approvals/stop-jobs.ts";
import { formatAddress } from "../../core/chat/address.ts";
import type { Command } from "../../core/chat/command.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { post } from "../../core/outbox/post.ts";
import { audienceOf, headed } from "../../core/sessions/audience.ts";
import { enqueue } from "../../core/sessions/sessions.ts";

export const whoami: Command = {
  name: "whoami",
  summary: (t) => t("your account, role and this chat's id", "你的账号、角色和本会话的 ID"),
  role: "viewer",
  run:
    async ({ actor, origin, user }) =>
    (t) =>
      [
        t(
          `You are ${literal(actor.name)}, with the ${actor.role} role.`,
          `你是 ${literal(actor.name)}，角色为 ${actor.role}。`,
        ),
        `${t("Account: ", "账号：")}${inlineCode(`${origin.channel}:${user}`)}`,
        `${t("This chat: ", "本会话：")}${inlineCode(formatAddress(origin))}`,
      ].join("\n"),
};

export const startAfresh: Command = {
  name: "new",
  summary: (t) => t("start a fresh conversation", "开始新对话"),
  role: "viewer",
  onSession: true,
  async run({ tx, session, actor, origin, args }) {
    if (args) {
      return (t) =>
        t(
          "Send /new by itself, then your question. Nothing has changed.",
          "请先单独发送 /new，再提问。当前对话未改变。",
        );
    }
    await enqueue(tx, session.id, { kind: "reset" });
    const name = literal(actor.name);
    await post(tx, {
      to: await audienceOf(tx, session, origin),
      kind: "relay",
      say: headed(session, (t) => t(`${name} started a fresh conversation.`, `${name} 开始了新对话。`)),
      sessionId: session.id,
    });
    return headed(session, (t) =>
      t("Fresh conversation: I will not look at what was said before.", "已开始新对话，之前的内容我不再参考。"),
    );
  },
};

export const stop: Command = {
  name: "stop",
  summary: (t) => t("stop what I am working on", "停止当前任务"),
  role: "viewer",
  onSession: true,
  async run({ tx, session, actor }) {
    const { runs, approvals: voided, calls } = await stopWork(tx, session.id, actor);
    if (runs + calls === 0) {
      return voided > 0
        ? (t) => t(`Requests for approval withdrawn: ${voided}.`, `已撤回 ${voided} 个待审批请求。`)
        : (t) => t("Nothing is running here.", "这里没有正在进行的任务。");
    }
    const waiting = session.lastSeq - session.doneSeq - 1;
    if (waiting <= 0) return (t) => t("Stopping.", "正在停止。");
    return (t) => t(`Stopping. Still waiting their turn: ${waiting}.`, `正在停止。还有 ${waiting} 条消息在排队。`);
  },
};
