import { createHash } from "node:crypto";
import { and, eq, lte } from "drizzle-orm";
import type { Origin } from "../../core/chat/address.ts";
import { post, replyingTo, type Saying } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { HOUR_MS, later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Definition } from "./definition.ts";
import { firstTime, nameTaken } from "./store.ts";
import { scheduleProposals as proposals, schedules } from "./tables.ts";
import { calendarOf, nextTimes } from "./timing.ts";
import { describeDefinition, TIMES_SHOWN } from "./wording.ts";

const VALID_MS = HOUR_MS;

/** Shows the draft in the chat that asked for it. Returns the times that it showed. */
export async function propose(
  tx: Tx,
  { runId, sessionId, origin }: Pick<ToolContext, "runId" | "sessionId"> & { origin: Origin },
  name: string,
  definition: Definition,
): Promise<Date[]> {
  firstTime(definition, tx.now);
  if (await tx.$count(schedules, eq(schedules.name, name))) throw nameTaken(name);
  const times = nextTimes(calendarOf(definition, tx.now), tx.now, TIMES_SHOWN);
  const key = createHash("sha256")
    .update(JSON.stringify([runId, name, definition]))
    .digest("hex");
  await tx.delete(proposals).where(lte(proposals.createdAt, later(tx.now, -VALID_MS)));
  const [proposal] = await tx
    .insert(proposals)
    .values({ key, name, definition, channel: origin.channel, chat: origin.chat, createdAt: tx.now })
    .onConflictDoNothing()
    .returning();
  if (!proposal) return times;
  const say: Saying = (t) => ({
    text: `${describeDefinition(definition, times, t)}\n\n${t("Nothing runs until an operator confirms, within an hour.", "需要 operator 在一小时内确认后才会运行。")}`,
    card: {
      title: t(`Schedule "${name}"?`, `创建定时任务“${name}”？`),
      actions: [
        { label: t("Confirm", "确认"), command: `/schedule confirm ${proposal.id}`, style: "primary" },
        { label: t("Cancel", "取消"), command: `/schedule cancel ${proposal.id}` },
      ],
    },
  });
  await post(tx, { to: [replyingTo(origin)], kind: "notice", say, sessionId });
  return times;
}

/** Only in the chat that was shown it, and only once. */
export async function takeProposal(tx: Tx, number: string, { channel, chat }: Origin) {
  const id = /^\d{1,9}$/.test(number) ? Number(number) : 0;
  const [proposal] = await tx
    .delete(proposals)
    .where(and(eq(proposals.id, id), eq(proposals.channel, channel), eq(proposals.chat, chat)))
    .returning();
  if (proposal && later(proposal.createdAt, VALID_MS) > tx.now) return proposal;
  throw new WordedRefusal(404, "no_such_proposal", (t) =>
    t(
      "No such schedule is waiting in this chat: it was decided already, or has expired. Ask for it again.",
      "本聊天中没有这个待确认的定时任务：它已处理或已过期。请重新提出。",
    ),
  );
}
