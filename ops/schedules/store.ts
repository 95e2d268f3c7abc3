import { isDeepStrictEqual } from "node:util";
import { and, desc, eq, lt, notInArray, or } from "drizzle-orm";
import { z } from "zod";
import { audit, SERVER } from "../../core/audit/audit.ts";
import type { Address } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { stopRuns } from "../../core/sessions/sessions.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import type { SchedulesConfig } from "./config.ts";
import type { Definition, Draft } from "./definition.ts";
import { directChatOf, keptTo, type Sight } from "./privacy.ts";
import { invalid } from "./refusal.ts";
import { type Schedule, scheduleRuns, schedules } from "./tables.ts";
import { calendarOf, type Timing } from "./timing.ts";

const LEFT_THE_CONFIG = "since its table left the config";

export const listSchedules = (db: Db, sight: Sight, limit: number, before?: number): Promise<Schedule[]> =>
  db
    .select()
    .from(schedules)
    .where(and(sight, before === undefined ? undefined : lt(schedules.position, before)))
    .orderBy(desc(schedules.position))
    .limit(limit);

/** By name or id. In a transaction, it stays locked. */
export async function findSchedule(db: Db, sight: Sight, key: string): Promise<Schedule> {
  const byId = z.uuid().safeParse(key).success ? eq(schedules.id, key) : undefined;
  const [schedule] = await db
    .select()
    .from(schedules)
    .where(and(sight, or(byId, eq(schedules.name, key))))
    .for("no key update");
  if (schedule) return schedule;
  throw new WordedRefusal(404, "no_such_schedule", (t) =>
    t(`There is no schedule "${key}". /schedule lists them.`, `没有定时任务“${key}”。发送 /schedule 查看全部。`),
  );
}

export async function updateSchedule(tx: Tx, { id }: Schedule, change: Partial<Schedule>): Promise<Schedule> {
  return theRow(await tx.update(schedules).set(change).where(eq(schedules.id, id)).returning());
}

export async function noteChange(tx: Tx, actor: Actor, { id, name, definition }: Schedule, change: string) {
  await audit(tx, { actor, action: `schedule.${change}`, details: { id, name, definition } });
  tx.record(undefined, { type: "record.changed", kind: "schedule", id, change, by: actor });
}

/** As it is stored: with its zone fixed, and no secret in its prompt. */
export const completed = (tx: Tx, { incidents }: IncidentSettings, draft: Draft): Definition => ({
  ...draft,
  ...(draft.prompt && { prompt: tx.redact(draft.prompt) }),
  timezone: draft.timezone ?? incidents.timezone,
});

export function firstTime(timing: Timing, since: Date, now = since): Date {
  const time = calendarOf(timing, since)(now);
  if (time) return time;
  throw invalid((t) =>
    t(
      "This schedule would never run: its time is past, or on a skipped date. Give it a time to come.",
      "这个定时任务永远不会运行：时间已过，或落在跳过的日期。请指定将来的时间。",
    ),
  );
}

export const nameTaken = (name: string) =>
  new WordedRefusal(409, "schedule_exists", (t) =>
    t(
      `There is already a schedule "${name}". Edit it, or choose another name.`,
      `已有定时任务“${name}”。请修改它，或换个名字。`,
    ),
  );

export async function createSchedule(
  tx: Tx,
  actor: Actor,
  name: string,
  definition: Definition,
  origin?: Address,
  timedAt = tx.now,
) {
  const nextRunAt = firstTime(definition, timedAt, tx.now);
  const privateTo = keptTo(directChatOf(origin), definition);
  const schedule = await insert(tx, actor, { name, definition, timedAt, nextRunAt, privateTo, inConfig: false });
  if (!schedule) throw nameTaken(name);
  return schedule;
}

async function insert(
  tx: Tx,
  actor: Actor,
  row: Pick<Schedule, "name" | "definition" | "timedAt" | "nextRunAt" | "privateTo" | "inConfig">,
) {
  const [schedule] = await tx
    .insert(schedules)
    .values({ ...row, createdBy: actor.name, createdAt: tx.now })
    .onConflictDoNothing()
    .returning();
  if (schedule) await noteChange(tx, actor, schedule, "created");
  return schedule;
}

const paceOf = ({ cron, every, at }: Timing) => [cron, every, at];
const timesOf = (timing: Timing) => [...paceOf(timing), timing.timezone, timing.skipDates];

/** New times replace the old ones. With the same times, a run that is owed is still owed. */
function redefine(tx: Tx, schedule: Schedule, definition: Definition): Partial<Schedule> {
  const old = schedule.definition;
  if (isDeepStrictEqual(timesOf(old), timesOf(definition))) return { definition };
  const timedAt = isDeepStrictEqual(paceOf(old), paceOf(definition)) ? schedule.timedAt : tx.now;
  const nextRunAt = calendarOf(definition, timedAt)(tx.now) ?? null;
  return { definition, timedAt, nextRunAt: schedule.paused ? null : nextRunAt };
}

export async function editSchedule(tx: Tx, actor: Actor, schedule: Schedule, definition: Definition) {
  refuseIfInConfig(schedule);
  const change = redefine(tx, schedule, definition);
  if (change.timedAt) firstTime(definition, change.timedAt, tx.now);
  const edited = await updateSchedule(tx, schedule, { ...change, privateTo: keptTo(schedule.privateTo, definition) });
  await noteChange(tx, actor, edited, "edited");
  return edited;
}

export async function pauseSchedule(tx: Tx, actor: Actor, schedule: Schedule, why = `by ${actor.name}`) {
  if (schedule.paused) return schedule;
  await noteChange(tx, actor, schedule, "paused");
  return updateSchedule(tx, schedule, { paused: why, nextRunAt: null });
}

/** Times that passed during the pause are not caught up. */
export async function resumeSchedule(tx: Tx, actor: Actor, schedule: Schedule) {
  if (!schedule.paused) return schedule;
  const nextRunAt = calendarOf(schedule.definition, schedule.timedAt)(tx.now) ?? null;
  await noteChange(tx, actor, schedule, "resumed");
  return updateSchedule(tx, schedule, { paused: null, failures: 0, nextRunAt });
}

export async function deleteSchedule(tx: Tx, actor: Actor, schedule: Schedule): Promise<void> {
  refuseIfInConfig(schedule);
  const run = await busyRun(tx, schedule);
  if (run?.request) await stopRuns(tx, run.request.sessionId);
  await tx.delete(schedules).where(eq(schedules.id, schedule.id));
  await noteChange(tx, actor, schedule, "deleted");
}

export async function busyRun(db: Db, { id }: Schedule) {
  const [run] = await db
    .select()
    .from(scheduleRuns)
    .where(and(eq(scheduleRuns.scheduleId, id), scheduleRuns.busy.getSQL()));
  return run;
}

function refuseIfInConfig({ name, inConfig }: Schedule): void {
  if (!inConfig) return;
  throw new WordedRefusal(409, "schedule_in_config", (t) =>
    t(
      `"${name}" comes from the config. Change [schedules.${name}] there and reload, or pause it here.`,
      `“${name}”来自配置文件。请修改 [schedules.${name}] 后重新加载配置，或在这里暂停它。`,
    ),
  );
}

/** A pause outlasts a restart. A table takes over a schedule of the same name that was made another way. */
export async function followConfig(tx: Tx, config: SchedulesConfig): Promise<void> {
  if (tx.directory.isOutdated) return;
  const isGone = and(eq(schedules.inConfig, true), notInArray(schedules.name, Object.keys(config.schedules)));
  // A slip in the config, or a replica that still has the old one, must not cost a schedule its history.
  for (const schedule of await tx.update(schedules).set({ inConfig: false }).where(isGone).returning())
    await pauseSchedule(tx, SERVER, schedule, LEFT_THE_CONFIG);
  const stored = await tx.select().from(schedules).where(eq(schedules.inConfig, true));
  const known = new Map(stored.map(({ name, definition }) => [name, definition]));
  for (const [name, { skip_dates, deliver_to, deliver_when, ...alike }] of Object.entries(config.schedules)) {
    const draft = { ...alike, skipDates: skip_dates, deliverTo: deliver_to, deliverWhen: deliver_when };
    const definition = completed(tx, config, draft);
    if (isDeepStrictEqual(known.get(name), definition)) continue;
    const nextRunAt = calendarOf(definition, tx.now)(tx.now) ?? null;
    const shared = { inConfig: true, privateTo: null };
    if (await insert(tx, SERVER, { name, definition, timedAt: tx.now, nextRunAt, ...shared })) continue;
    const schedule = await findSchedule(tx, undefined, name);
    // Another gateway, starting at the same time, has just stored it.
    if (schedule.inConfig && isDeepStrictEqual(schedule.definition, definition)) continue;
    const edited = await updateSchedule(tx, schedule, { ...redefine(tx, schedule, definition), ...shared });
    await noteChange(tx, SERVER, edited, "edited");
    if (edited.paused === LEFT_THE_CONFIG) await resumeSchedule(tx, SERVER, edited);
  }
}
