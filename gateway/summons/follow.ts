import { and, eq, gt, isNotNull, lte, or, sql } from "drizzle-orm";
import { isRefusal } from "../../core/chat/channel.ts";
import type { Notifier } from "../../core/chat/notifier.ts";
import { type Attempt, attempts } from "../../core/outbox/tables.ts";
import { finds, fromNow, type Job, NOW, timeBy } from "../../core/runtime/background.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { HOUR_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Carriers, TakeReport } from "./carriers.ts";
import type { SummonsConfig } from "./config.ts";
import { FOLLOW_EVERY_MS, storeFailure } from "./outcomes.ts";
import { summonsesIn } from "./queue.ts";
import { withoutWhatIsPrivate } from "./sender.ts";
import { UnderWay } from "./under-way.ts";

/** Pushover repeats for at most three hours. Anything else is over in minutes. */
const followedForMs = ({ way }: Attempt): number => (way === "push" ? 3 * HOUR_MS : 10 * MINUTE_MS);

const CUT_OFF = { fault: "unknown", detail: "The process stopped while this was being sent." } as const;

/** Gives up what a dead process had begun, asks services that do not call back, and cancels what repeats for nothing. */
export function followAttempts(runtime: Runtime, config: SummonsConfig, carriers: Carriers, report: TakeReport): Job {
  const { db, clock, log } = runtime;
  const underWay = new UnderWay(log);
  const following = new Set<string>();
  const wasClockSetBack = and(gt(attempts.followAt, fromNow(MINUTE_MS)), sql`${attempts.begunAt} > ${NOW}`);
  const isDue = and(isNotNull(attempts.followAt), or(lte(attempts.followAt, NOW), wasClockSetBack));
  const due = db.select({ id: attempts.id }).from(attempts).where(isDue);
  const inTime = <T>(work: (signal: AbortSignal) => Promise<T>) =>
    withDeadline(config.delivery.timeout, undefined, work);

  /** Returns whether there is more to follow. */
  async function ask(notifier: Notifier, attempt: Attempt, ref: string): Promise<boolean> {
    const { id, channel, way, address, state, begunAt: at, repeats } = attempt;
    if (repeats && !(await summonsesIn(db, id)).some(({ wanted }) => wanted)) {
      await inTime(async (signal) => notifier.cancel?.(ref, signal));
      return false;
    }
    if (state !== "awaited") return repeats;
    const outcome = await inTime(async (signal) => notifier.poll?.({ ref, way, address, at }, signal));
    if (outcome) await report(channel, { id, ...outcome });
    return true;
  }

  async function follow(attempt: Attempt): Promise<void> {
    const { id, channel, state, ref, begunAt } = attempt;
    if (state === "begun") return transact(runtime, (tx) => storeFailure(tx, attempt, CUT_OFF));
    let hasMore: boolean;
    try {
      const notifier = await carriers.notifier(channel);
      hasMore = !!notifier && !!ref && (await ask(notifier, attempt, ref));
    } catch (error) {
      const err = withoutWhatIsPrivate(describeError(error), attempt);
      hasMore = !isRefusal(error);
      log.warn({ err, attemptId: id, channel, willRetry: hasMore }, "Could not follow up a summons");
    }
    if (hasMore && later(begunAt, followedForMs(attempt)) > clock.now()) return;
    await db.update(attempts).set({ followAt: null }).where(eq(attempts.id, id));
  }

  async function followAll(): Promise<void> {
    const followAt = later(clock.now(), FOLLOW_EVERY_MS);
    const taken = await db.update(attempts).set({ followAt }).where(isDue).returning().execute(timeBy(clock));
    for (const attempt of taken.filter(({ id }) => !following.has(id))) {
      following.add(attempt.id);
      underWay.add(follow(attempt).finally(() => following.delete(attempt.id)));
    }
  }

  return {
    name: "summons:follow",
    role: "gateway",
    when: finds(due),
    run: () => underWay.during(followAll()),
    windDown: () => underWay.idle(),
  };
}
