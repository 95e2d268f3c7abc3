import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { eq, sql } from "drizzle-orm";
import { didYouMean } from "../../core/config/suggest.ts";
import { lookup, rowOf } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { asWritten } from "./carry-on.ts";
import type { NamedRota, Rotas } from "./config.ts";
import { NEVER, overridesDuring, rosterAround } from "./roster.ts";
import { type Roster, type Stint, standingAt, stintOf, stintsBetween } from "./shifts.ts";
import { latest } from "./spans.ts";
import { feeds, type RotaState, rotaStates } from "./tables.ts";

export const LOOK_AHEAD_MS = 90 * DAY_MS;
const GAPS_AHEAD_MS = 14 * DAY_MS;

export const HANDOVER_JOB = "handover";

export const allRotas = (rotas: Rotas): NamedRota[] => Object.entries(rotas).map(([id, rota]) => ({ id, ...rota }));

export function rotaNamed(rotas: Rotas, id: string): NamedRota {
  const rota = Object.hasOwn(rotas, id) ? rotas[id] : undefined;
  if (rota) return { id, ...rota };
  const known = Object.keys(rotas);
  throw new WordedRefusal(404, "no_such_rota", (t) =>
    t(
      `There is no rota "${id}".${didYouMean(id, known) || ` Use one of: ${known.join(", ")}.`}`,
      `没有值班表“${id}”。可选：${known.join("、")}。`,
    ),
  );
}

export const scheduleOf = async (db: Db, rota: NamedRota, from: Date, to: Date): Promise<Stint[]> => [
  ...stintsBetween(await rosterAround(db, rota, from, to), from, to),
];

export const stintAt = async (db: Db, rota: NamedRota, time: Date): Promise<Stint> =>
  stintOf(await rosterAround(db, rota, time, time), time.getTime());

export const gapsIn = (roster: Roster, from: Date, to: Date): Stint[] =>
  [...stintsBetween(roster, from, to)].filter(({ person }) => !person);

/** When an edit takes effect. A version that only lists the holidays of a year further on is no edit. */
function pendingEdit({ versions }: Roster, now: Date): Date | undefined {
  const year = now.getUTCFullYear();
  const near = (dates: string[] = []) => dates.filter((date) => date >= `${year}` && date < `${year + 2}`);
  const [running, last] = [versions.findLast(({ fromMs }) => fromMs <= now.getTime()), versions.at(-1)];
  const [before, after] = [running, last].map((version) =>
    asWritten(version?.layers ?? []).map(({ only, ...layer }) => {
      const { weekend, days_off, working_days } = only?.calendar ?? {};
      return [layer, only?.working, weekend, near(days_off), near(working_days)];
    }),
  );
  return last && !isDeepStrictEqual(before, after) ? new Date(last.fromMs) : undefined;
}

const feedsNamed = lookup({ id: "text" }, ({ id }) => sql`select * from ${feeds} where rota = ${id}`, rowOf(feeds));

export const feedOf = async (db: Db, { id, feed_url }: NamedRota) =>
  feed_url ? (await feedsNamed(db, { id }))[0] : undefined;

/** `until` is when somebody else or a gap follows, and null when neither is in sight. */
export async function dutyOf(db: Db, rota: NamedRota, now: Date) {
  const horizon = later(now, LOOK_AHEAD_MS);
  const [roster, overrides, feed] = await Promise.all([
    rosterAround(db, rota, now, horizon),
    overridesDuring(db, { rota: rota.id, from: now, until: NEVER }),
    feedOf(db, rota),
  ]);
  const { primary: person = null, others } = standingAt(roster, now.getTime());
  let next: Stint | undefined;
  for (const stint of stintsBetween(roster, now, horizon)) {
    if (stint.person === person) continue;
    next = stint;
    break;
  }
  const heldUntil = feed?.heldUntil && feed.heldUntil > now ? feed.heldUntil : null;
  return {
    ...{ person, overrides },
    until: next?.from ?? null,
    next: next?.person ?? null,
    backup: others[0] ?? null,
    gaps: gapsIn(roster, now, later(now, GAPS_AHEAD_MS)).map(({ from, until }) => ({
      from: latest(from, now),
      until,
    })),
    changesAt: pendingEdit(roster, now) ?? heldUntil,
    feed: rota.feed_url ? { fetchedAt: feed?.fetchedAt ?? null, isFailing: Boolean(feed?.problem) } : undefined,
  };
}

export const newCalendarToken = (): string => randomBytes(16).toString("hex");

/** So that people and gateways take turns at a rota. */
export async function lockRota(tx: Tx, rota: NamedRota): Promise<RotaState> {
  const locked = () => tx.select().from(rotaStates).where(eq(rotaStates.rota, rota.id)).for("update");
  const [state] = await locked();
  if (state) return state;
  const { person, from: since } = await stintAt(tx, rota, tx.now);
  const first = { rota: rota.id, person: person ?? "", since, notes: [], calendarToken: newCalendarToken() };
  await tx.insert(rotaStates).values(first).onConflictDoNothing();
  return theRow(await locked());
}

const statesNamed = lookup(
  { id: "text" },
  ({ id }) => sql`select * from ${rotaStates} where rota = ${id}`,
  rowOf(rotaStates),
);

export const stateOf = async (db: Db, id: string): Promise<RotaState | undefined> => (await statesNamed(db, { id }))[0];

export async function updateRota(tx: Tx, { id }: NamedRota, change: Partial<RotaState>): Promise<void> {
  await tx.update(rotaStates).set(change).where(eq(rotaStates.rota, id));
}
