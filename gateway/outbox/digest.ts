import { and, asc, eq, inArray, isNotNull, isNull, or } from "drizzle-orm";
import { isIn, isUnsentPage } from "../../core/outbox/live-pages.ts";
import { post } from "../../core/outbox/post.ts";
import { withdraw } from "../../core/outbox/reach.ts";
import { type Delivery, outbox } from "../../core/outbox/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";
import { addressOf } from "./deliveries.ts";

const LATE_AFTER_MS = MINUTE_MS;
const LINES_SHOWN = 20;

function digestOf(lines: string[], t: Translate) {
  const [total, more] = [lines.length, lines.length - LINES_SHOWN];
  const title = t(
    `${total === 1 ? "1 incident" : `${total} incidents`} ended before this chat could be told`,
    `${total} 个故障在通知送达前已结束`,
  );
  const text = [
    lines
      .slice(0, LINES_SHOWN)
      .map((line) => `- ${line}`)
      .join("\n"),
    more > 0 && t(`and ${more} more`, `另有 ${more} 个`),
    t("Nothing here needs you now. `/incident N` shows one.", "以上均无需立即处理。发送 `/incident 编号` 可查看详情。"),
  ];
  return { card: { title, severity: "ok" } as const, text: text.filter(Boolean).join("\n\n") };
}

/**
 * Where a chat is behind, all that waits for it of incidents that have ended becomes one message, so that nobody is
 * woken for what is over. `first` is at the front of its queue. Returns whether the queue has changed.
 */
export async function foldEnded(runtime: Runtime, first: Delivery): Promise<boolean> {
  const { db, clock, directory } = runtime;
  const isDigest = first.sessionId === null;
  const isLate = isDigest || first.attempts > 0 || later(first.createdAt, LATE_AFTER_MS) < clock.now();
  if (!first.endings || first.dueAt > clock.now() || (!isLate && first.kind !== "alert")) return false;

  const to = addressOf(first);
  const isThere = and(isIn(to), to.thread ? eq(outbox.thread, to.thread) : isNull(outbox.thread));
  const isEnded = and(isUnsentPage, isThere, isNotNull(outbox.endings));
  const { sessionId, kind, endings: lines } = outbox;
  const ended = await db.select({ sessionId, kind, lines }).from(outbox).where(isEnded).orderBy(asc(outbox.position));
  const endings: Record<string, string> = Object.assign({}, ...ended.map((row) => row.lines));
  const unpaged = new Set(ended.flatMap((row) => (row.kind === "alert" ? row.sessionId : [])));
  const inOrder = Object.values(endings).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const say = digestOf(inOrder, directory.wordsFor(to.channel));
  const isWorthIt = isLate ? inOrder.length > 1 || unpaged.size > 0 : unpaged.size > 1;
  const isUpToDate = ended.length === 1 && say.card.title === first.message.card?.title;
  if (isDigest ? isUpToDate : !isWorthIt) return false;

  const isAboutThem = and(
    inArray(outbox.sessionId, Object.keys(endings)),
    inArray(outbox.kind, ["alert", "recovery", "findings", "notice"]),
    and(isNull(outbox.replyTo), eq(outbox.onlyAsEdit, false), eq(outbox.live, false)),
  );
  await transact(runtime, async (tx) => {
    await withdraw(tx, or(isEnded, and(isThere, isAboutThem)), "a digest says that it has ended");
    if (inOrder.length > 0) await post(tx, { to: [to], kind: "recovery", say, endings });
  });
  return true;
}
