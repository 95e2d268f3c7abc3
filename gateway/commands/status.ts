import { count } from "drizzle-orm";
import { escapeMarkdown } from "../../core/chat/markdown.ts";
import type { Command } from "../../core/commands/command.ts";
import { theRow } from "../../core/db/rows.ts";
import { outbox } from "../../core/outbox/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Translate, Worded } from "../../core/util/language.ts";
import { clip } from "../../core/util/text.ts";
import { type ChannelReport, reportChannels } from "../connections/health.ts";
import { isGivenUp } from "../outbox/deliveries.ts";

const LONGEST_ERROR = 200;

/** `others` gives the lines that the gateway cannot know, such as the models in use. */
export const status = (runtime: Runtime, others: Worded<string[]>): Command => ({
  name: "status",
  summary: (t) => t("how Dutyroom and this conversation are doing", "值班室和本对话的状态"),
  role: "viewer",
  async run({ tx, session }) {
    const channels = await reportChannels(tx, tx.directory, tx.now);
    const { undelivered } = theRow(await tx.select({ undelivered: count() }).from(outbox).where(isGivenUp));
    return (t) => {
      const lines = [
        `${t("Conversation: ", "对话：")}${describeSession(session, t)}`,
        ...others(t),
        ...channels.map((channel) => describeChannel(channel, t)),
        undelivered > 0 && t(`Undelivered messages: ${undelivered}`, `未送达的消息：${undelivered}`),
        !runtime.bus.isConnected() && t("Redis is unreachable, so answers are slower.", "Redis 无法连接，回复会变慢。"),
      ];
      const mode = runtime.mode === "cluster" ? t("cluster", "集群模式") : t("embedded", "内嵌模式");
      const list = lines.flatMap((line) => (line ? [`- ${escapeMarkdown(line)}`] : []));
      return [t(`**Dutyroom is up** (${mode})`, `**值班室运行中**（${mode}）`), "", ...list].join("\n");
    };
  },
});

function describeSession({ incident, key, lastSeq, doneSeq }: Session, t: Translate): string {
  const name = incident ? t(`incident #${incident}`, `故障 #${incident}`) : key;
  const waiting = lastSeq - doneSeq - 1;
  if (waiting < 0) return t(`${name}, idle`, `${name}，空闲`);
  return t(`${name}, working, ${waiting} waiting`, `${name}，处理中，${waiting} 条排队`);
}

function describeChannel({ id, type, state, lastError, pending, quota }: ChannelReport, t: Translate): string {
  const states: Record<ChannelReport["state"], string> = {
    ok: t("ok", "正常"),
    connecting: t("connecting", "连接中"),
    failing: t("failing", "异常"),
    credentials: t("credentials refused", "凭证被拒绝"),
    quota: t("quota exhausted", "额度已用完"),
    stopped: t("not running", "未运行"),
  };
  const queue = pending > 0 ? t(`, ${pending} to send`, `，${pending} 条待发送`) : "";
  const used = quota ? t(`, ${quota.used} of ${quota.limit} calls`, `，本月调用 ${quota.used}/${quota.limit}`) : "";
  const error = lastError ? `${t(". Last error: ", "。最近错误：")}${clip(lastError, LONGEST_ERROR)}` : "";
  return t(`Channel ${id} (${type}): `, `渠道 ${id}（${type}）：`) + states[state] + queue + used + error;
}
