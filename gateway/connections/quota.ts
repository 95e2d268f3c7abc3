import { and, eq, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import type { Connection } from "./connection.ts";
import { channelUsage, monthOf } from "./tables.ts";

const WARN_AT = 0.8;

const perMonth = [channelUsage.channel, channelUsage.month];

/** Counts a send or an edit against `monthly_quota`, and warns once. Sending goes on: only the platform knows the truth. */
export async function countCall(
  runtime: Runtime,
  { id: channel, settings }: Connection,
  notify?: string[],
): Promise<void> {
  const quota = settings.monthly_quota;
  if (!quota) return;
  await transact(runtime, async (tx) => {
    const month = monthOf(tx.now);
    const { calls, warned } = theRow(
      await tx
        .insert(channelUsage)
        .values({ channel, month, calls: 1 })
        .onConflictDoUpdate({ target: perMonth, set: { calls: sql`${channelUsage.calls} + 1` } })
        .returning(),
    );
    if (warned || calls < quota * WARN_AT) return;
    await tx
      .update(channelUsage)
      .set({ warned: true })
      .where(and(eq(channelUsage.channel, channel), eq(channelUsage.month, month)));
    runtime.log.warn({ channel, calls, quota }, "The channel has used most of its monthly quota");
    await tellAdmins(
      tx,
      (t) =>
        t(
          `⚠️ Channel ${channel} has used ${calls} of its ${quota} calls this month. When they run out, alerts stop arriving there. Raise the quota, or send less through it.`,
          `⚠️ 渠道 ${channel} 本月已调用 ${calls} 次，额度为 ${quota} 次。用完后告警将无法送达，请提高额度或减少用量。`,
        ),
      notify,
    );
  });
}

/** The platform said that the allowance is spent. Operators hear of it once a month. */
export async function noteExhausted(tx: Tx, channel: string, notify?: string[]): Promise<void> {
  const first = await tx
    .insert(channelUsage)
    .values({ channel, month: monthOf(tx.now), exhausted: true })
    .onConflictDoUpdate({ target: perMonth, set: { exhausted: true }, setWhere: eq(channelUsage.exhausted, false) })
    .returning();
  if (first.length === 0) return;
  await tellAdmins(
    tx,
    (t) =>
      t(
        `⚠️ Channel ${channel} has run out of quota, so its messages are waiting. Raise the quota on the platform.`,
        `⚠️ 渠道 ${channel} 的额度已用完，消息正在排队等待。请到平台上提高额度。`,
      ),
    notify,
  );
}
