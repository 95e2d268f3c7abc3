import { and, asc, desc, eq, inArray, isNotNull, lt, or, sql } from "drizzle-orm";
import { formatAddress } from "../../core/chat/address.ts";
import type { Db } from "../../core/db/store.ts";
import { type Delivery, outbox } from "../../core/outbox/tables.ts";
import type { Sight } from "./privacy.ts";
import { type Run, type Schedule, scheduleRuns, schedules } from "./tables.ts";

interface Sending {
  id: string;
  to: string;
  state: Delivery["state"];
  error: string | null;
}

/** A run that went well may not have arrived, so the two are told apart. */
export type RunRecord = Run & {
  durationMs: number | null;
  /** The worst of its deliveries. */
  delivery: Delivery["state"] | "none";
  deliveries: Sending[];
};

const WORST_FIRST = ["failed", "unknown", "pending", "sent"] as const;

/** What ran while a schedule was private stays out of sight once others can see the schedule. */
const wasShared = sql`${scheduleRuns.request}->>'isPrivate' is distinct from 'true'`;

/** For a run of `reader`, which is shown a private run only if it reports to the same direct chat alone. */
export async function lastRunIn(
  db: Db,
  reader: Schedule,
  states: Run["state"][],
  name = reader.name,
): Promise<Run | undefined> {
  const [its] = await db.select().from(schedules).where(eq(schedules.name, name));
  if (!its) return undefined;
  const isSameChat = its.privateTo !== null && its.privateTo === reader.privateTo;
  const [run] = await db
    .select()
    .from(scheduleRuns)
    .where(
      and(eq(scheduleRuns.scheduleId, its.id), inArray(scheduleRuns.state, states), isSameChat ? undefined : wasShared),
    )
    .orderBy(desc(scheduleRuns.position))
    .limit(1);
  return run;
}

/** Newest first. */
export async function historyOf(
  db: Db,
  sight: Sight,
  { id, privateTo }: Schedule,
  limit: number,
  before?: number,
): Promise<RunRecord[]> {
  const isOlder = before === undefined ? undefined : lt(scheduleRuns.position, before);
  const runs = await db
    .select()
    .from(scheduleRuns)
    .where(and(eq(scheduleRuns.scheduleId, id), isOlder, sight && privateTo === null ? wasShared : undefined))
    .orderBy(desc(scheduleRuns.position))
    .limit(limit);
  return withDeliveries(db, runs);
}

/** By schedule id. */
export async function latestRuns(db: Db, of: { id: string }[]): Promise<Map<string, RunRecord>> {
  const ids = of.map(({ id }) => id);
  const newest = sql`(select id from schedule_runs where schedule_id = schedules.id order by position desc limit 1)`;
  const rows = await db
    .select({ run: scheduleRuns })
    .from(schedules)
    .innerJoin(scheduleRuns, eq(scheduleRuns.id, newest))
    .where(and(inArray(schedules.id, ids), or(wasShared, isNotNull(schedules.privateTo))));
  const runs = rows.map(({ run }) => run);
  return new Map((await withDeliveries(db, runs)).map((run) => [run.scheduleId, run]));
}

export async function withDeliveries(db: Db, runs: Run[]): Promise<RunRecord[]> {
  const { id, tag, channel, chat, thread, state, error } = outbox;
  const ids = runs.map((run) => run.id);
  const rows = await db
    .select({ id, tag, channel, chat, thread, state, error })
    .from(outbox)
    .where(inArray(tag, ids))
    .orderBy(asc(outbox.position));
  return runs.map((run) => {
    const deliveries = rows
      .filter((row) => row.tag === run.id)
      .map(({ tag: _, channel, chat, thread, ...rest }) => ({
        ...rest,
        to: formatAddress({ channel, chat, thread: thread ?? undefined }),
      }));
    return {
      ...run,
      durationMs: run.request && run.endedAt && run.endedAt.getTime() - run.startedAt.getTime(),
      delivery: WORST_FIRST.find((worst) => deliveries.some((sent) => sent.state === worst)) ?? "none",
      deliveries,
    };
  });
}
