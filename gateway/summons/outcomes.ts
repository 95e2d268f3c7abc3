import { and, eq, gt, inArray, isNull, ne, type SQL, sql } from "drizzle-orm";
import type { ChannelFault } from "../../core/chat/channel.ts";
import { escapeMarkdown, inlineCode } from "../../core/chat/markdown.ts";
import type { Outcome } from "../../core/chat/notifier.ts";
import type { Way } from "../../core/chat/ways.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import { MAY_HAVE_GONE, STOPPAGES } from "../../core/outbox/reach.ts";
import { type Attempt, attempts, outbox } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { cleanText, clip, oneLine } from "../../core/util/text.ts";
import type { Taken } from "./carriers.ts";
import { endSummonses } from "./queue.ts";

/** How long an outcome is waited for before the next way is tried. A later one still counts. */
const patienceMs = (way: Way): number => (way === "call" ? 2 * MINUTE_MS : MINUTE_MS);

/** The most often that Pushover lets a receipt be asked for. */
export const FOLLOW_EVERY_MS = 5 * SECOND_MS;

export type SummonsFault = ChannelFault | keyof typeof STOPPAGES;

const WHY: Record<SummonsFault, string> = {
  ...STOPPAGES,
  unavailable: "the service could not be reached",
  rate_limited: "over the service's rate limit",
  unknown: MAY_HAVE_GONE,
  markup: "refused by the service",
  unrecognised: "refused by the service",
  rejected: "refused by the service",
};

/** These say that the service's own word is still to come. */
const OPEN_STATES: Attempt["state"][] = ["begun", "awaited", "unknown"];

const isIt = ({ id }: Attempt) => eq(attempts.id, id);
const isIn = ({ id }: Attempt) => eq(outbox.attemptId, id);

/** Returns whether it was changed. A callback can overtake the answer to the request, and has the last word. */
async function settle(tx: Tx, attempt: Attempt, change: Partial<Attempt>, provided?: SQL): Promise<boolean> {
  const isOpen = and(isIt(attempt), provided ?? inArray(attempts.state, OPEN_STATES));
  return (await tx.update(attempts).set(change).where(isOpen).returning({ id: attempts.id })).length > 0;
}

export async function storeTaken(tx: Tx, attempt: Attempt, taken: Taken): Promise<void> {
  const { ref, awaitsOutcome = false, mayBePolled = false, mayBeCancelled = false } = taken;
  const repeats = !!ref && mayBeCancelled && attempt.way !== "sms";
  const isFollowed = repeats || (!!ref && awaitsOutcome && mayBePolled);
  await tx
    .update(attempts)
    .set({ ref, followAt: isFollowed ? later(tx.now, FOLLOW_EVERY_MS) : null })
    .where(isIt(attempt));
  const deadline = later(tx.now, patienceMs(attempt.way));
  await settle(tx, attempt, { state: awaitsOutcome ? "awaited" : "reached", why: null, deadline, repeats });
  await endSummonses(tx, isIn(attempt), { state: "sent", error: null });
}

/** `notify` is the `[delivery]` key. */
export async function storeFailure(
  tx: Tx,
  attempt: Attempt,
  { fault, detail }: { fault: SummonsFault; detail: string },
  notify?: string[],
): Promise<void> {
  const [why, isUnclear] = [WHY[fault], fault === "unknown"];
  const hasFailed = await settle(tx, attempt, { state: isUnclear ? "unknown" : "refused", why });
  await tx.update(attempts).set({ followAt: null }).where(isIt(attempt));
  if (!hasFailed) return endSummonses(tx, isIn(attempt), { state: "sent", error: null });
  await endSummonses(tx, isIn(attempt), { state: isUnclear ? "unknown" : "failed", error: cleanText(detail) });
  if (fault in STOPPAGES) await tellOnceADay(tx, { ...attempt, why }, detail, notify);
}

/** Such a fault stops the way for everybody, and the next way hides it. */
async function tellOnceADay(tx: Tx, attempt: Attempt & { why: string }, detail: string, notify?: string[]) {
  const { id, channel, way, why } = attempt;
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`dutyroom notifier ${channel}`}))`);
  const isAlike = and(eq(attempts.channel, channel), eq(attempts.way, way), eq(attempts.why, why), ne(attempts.id, id));
  if ((await tx.$count(attempts, and(isAlike, gt(attempts.begunAt, later(tx.now, -DAY_MS))))) > 0) return;
  const [name, reason] = [inlineCode(channel), escapeMarkdown(detail)];
  await tellAdmins(
    tx,
    (t) =>
      t(
        `⚠️ ${name} cannot reach people by ${way}, so pages pass on to the next way: ${reason}`,
        `⚠️ ${name} 无法通过 ${way} 通知，呼叫将改用下一种方式：${reason}`,
      ),
    notify,
  );
}

/** Stores the service's word. What has reached may yet be reported undelivered, unless it was acknowledged. */
export async function storeOutcome(tx: Tx, attempt: Attempt, outcome: Outcome): Promise<void> {
  if (outcome.kind === "missed") {
    const why = clip(oneLine(cleanText(tx.redact(outcome.why))), 120);
    await settle(tx, attempt, { state: "missed", why, repeats: false }, isNull(attempts.acknowledgedAt));
  } else if (outcome.kind === "delivered") await settle(tx, attempt, { state: "reached", why: null });
  // It has stopped by itself, and cancelling a call would cut off what its reader is being told.
  else await tx.update(attempts).set({ state: "reached", why: null, repeats: false }).where(isIt(attempt));
}
