import { SERVER } from "../../core/audit/audit.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { post, type Saying } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { pauseSchedule, updateSchedule } from "./store.ts";
import type { Schedule } from "./tables.ts";
import { commandFor } from "./wording.ts";

const FAILURES_BEFORE_PAUSE = 3;

/** Failing its owner the admins, and failing them its readers. */
export async function tellOwner(tx: Tx, { definition }: Schedule, say: Saying): Promise<void> {
  for (const targets of [[definition.owner ?? ""], tx.directory.admins(), definition.deliverTo ?? []]) {
    const places = await tx.directory.resolve(tx, targets, tx.now);
    const to = places.filter(({ channel }) => tx.directory.channels.has(channel));
    if (to.length > 0) return post(tx, { to, kind: "notice", say });
  }
}

export async function countFailure(tx: Tx, schedule: Schedule, error: string): Promise<void> {
  const { failures } = await updateSchedule(tx, schedule, { failures: schedule.failures + 1 });
  if (failures >= FAILURES_BEFORE_PAUSE) await giveUp(tx, schedule, error, failures);
}

/** Without `failures`, it could not even start. */
export async function giveUp(tx: Tx, schedule: Schedule, error: string, failures?: number): Promise<void> {
  if (schedule.paused) return;
  const why = clip(oneLine(error), 300);
  await pauseSchedule(tx, SERVER, schedule, failures ? `after ${failures} failures in a row: ${why}` : why);
  const [name, resume] = [literal(schedule.name), inlineCode(commandFor("resume", schedule))];
  await tellOwner(tx, schedule, (t) =>
    [
      failures
        ? t(
            `⚠️ I paused **${name}** after ${failures} failures in a row.`,
            `⚠️ **${name}** 连续失败 ${failures} 次，已暂停。`,
          )
        : t(`⚠️ I paused **${name}**, because it cannot start.`, `⚠️ **${name}** 无法启动，已暂停。`),
      literal(why),
      t(`Once that is fixed, send ${resume}.`, `修复后请发送 ${resume}。`),
    ].join("\n\n"),
  );
}
