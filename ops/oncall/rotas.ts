import { randomBytes } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import type { Directory } from "../../core/chat/directory.ts";
import type { TargetResolver } from "../../core/chat/targets.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { lookup, rowOf } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { localInstant } from "../analysis/local-time.ts";
import type { Rota, Rotas } from "./config.ts";
import { type Stint, shiftNumberAt, shiftStart, stintsBetween } from "./shifts.ts";
import { overrides, type RotaState, rotaStates } from "./tables.ts";

export const LOOK_AHEAD_MS = 90 * DAY_MS;

export type NamedRota = Rota & { id: string };

export const allRotas = (rotas: Rotas): NamedRota[] => Object.entries(rotas).map(([id, rota]) => ({ id, ...rota }));

export function rotaNamed(rotas: Rotas, id: string): NamedRota {
  const rota = allRotas(rotas).find((other) => other.id === id);
  if (rota) return rota;
  const known = Object.keys(rotas);
  throw new WordedRefusal(404, "no_such_rota", (t) =>
    t(
      `There is no rota "${id}".${didYouMean(id, known) || ` Use one of: ${known.join(", ")}.`}`,
      `没有值班表“${id}”。可选：${known.join("、")}。`,
    ),
  );
}

/** Oldest first. */
const storedOverrides = lookup(
  { rota: "text", endingAfter: "timestamptz" },
  ({ rota, endingAfter }) =>
    sql`select * from ${overrides} where rota = ${rota} and until > ${endingAfter} order by id`,
  rowOf(overrides),
);

export async function scheduleOf(db: Db, rota: NamedRota, from: Date, to: Date): Promise<[Stint, ...Stint[]]> {
  const configured = rota.overrides.map((override) => ({
    source: "config",
    person: override.person,
    from: localInstant(override.from, rota.timezone),
    until: localInstant(override.until, rota.timezone),
  }));
  const stored = await storedOverrides(db, { rota: rota.id, endingAfter: shiftStart(rota, shiftNumberAt(rota, from)) });
  const standIns = stored.map(({ id, person, from, until }) => ({ source: `override${id}`, person, from, until }));
  const stints = stintsBetween(rota, [...configured, ...standIns], from, to);
  return [theRow(stints), ...stints.slice(1)];
}

export const stintAt = async (db: Db, rota: NamedRota, time: Date): Promise<Stint> =>
  (await scheduleOf(db, rota, time, time))[0];

/** `next` is the first turn of somebody else, and null when there is none in sight. */
export async function dutyOf(db: Db, rota: NamedRota, now: Date) {
  const [{ person }, ...coming] = await scheduleOf(db, rota, now, later(now, LOOK_AHEAD_MS));
  const next = coming.find((stint) => stint.person !== person);
  const standIns = await storedOverrides(db, { rota: rota.id, endingAfter: now });
  return { person, until: next?.from ?? null, next: next?.person ?? null, overrides: standIns };
}

export const newCalendarToken = (): string => randomBytes(16).toString("hex");

/** Every change to a rota starts here, so that people and gateways take turns. */
export async function lockRota(tx: Tx, rota: NamedRota): Promise<RotaState> {
  const { person, from: since } = await stintAt(tx, rota, tx.now);
  const first = { rota: rota.id, person, since, notes: [], calendarToken: newCalendarToken() };
  await tx.insert(rotaStates).values(first).onConflictDoNothing();
  return theRow(await tx.select().from(rotaStates).where(eq(rotaStates.rota, rota.id)).for("update"));
}

export async function stateOf(db: Db, id: string): Promise<RotaState | undefined> {
  const [state] = await db.select().from(rotaStates).where(eq(rotaStates.rota, id));
  return state;
}

export async function updateRota(tx: Tx, { id }: NamedRota, change: Partial<RotaState>): Promise<void> {
  await tx.update(rotaStates).set(change).where(eq(rotaStates.rota, id));
}

export const onCallTargets = (rotas: Rotas, directory: Directory): TargetResolver => ({
  names: Object.keys(rotas),
  async resolve(db, name, now) {
    // An incident keeps its targets, which may outlive a rota.
    if (!Object.hasOwn(rotas, name)) return [];
    const { person } = await stintAt(db, rotaNamed(rotas, name), now);
    return directory.resolve(db, [`person:${person}`], now);
  },
});
