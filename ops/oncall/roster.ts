// Reads a rota for a stretch of time. Each query is answered by an index, so history adds nothing to the cost.
import { sql } from "drizzle-orm";
import { lookup, rowOf } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { localInstant } from "../analysis/local-time.ts";
import { type NamedRota, type Rota, shiftLengthMs } from "./config.ts";
import { layersOf } from "./definition.ts";
import { type Booking, marginMs, type Roster, rosterOfLayers } from "./shifts.ts";
import { datesOf, type Span, spanOf } from "./spans.ts";
import { absences, type CopiedShift, copiedShifts, overrides, versions } from "./tables.ts";

const WHEN = { from: "timestamptz", until: "timestamptz" };
const ROTA_AND_WHEN = { rota: "text", ...WHEN };

/** The one in force at `from`, and all after it. */
export const versionsFrom = lookup(
  { rota: "text", from: "timestamptz" },
  ({ rota, from }) => sql`
    (select * from ${versions} v where v.rota = ${rota} and v."from" <= ${from} order by v."from" desc limit 1)
    union all (select * from ${versions} v where v.rota = ${rota} and v."from" > ${from})
    order by "from"`,
  rowOf(versions),
);

const rowsDuring = <Table extends typeof overrides | typeof copiedShifts>(table: Table) =>
  lookup(
    ROTA_AND_WHEN,
    ({ rota, from, until }) =>
      sql`select * from ${table} t where t.rota = ${rota} and t.until > ${from} and t."from" <= ${until} order by id`,
    rowOf(table),
  );

export const overridesDuring = rowsDuring(overrides);
export const copiedDuring = rowsDuring(copiedShifts);

export const absencesDuring = lookup(
  WHEN,
  ({ from, until }) =>
    sql`select * from ${absences} t where t.until > ${from} and t."from" <= ${until} order by "from"`,
  rowOf(absences),
);

/** An end for what has none. */
export const NEVER = new Date("9999-01-01T00:00:00Z");

export const configuredOverrides = ({ overrides, timezone }: Rota) =>
  overrides.map(({ person, from, until }) => ({
    person,
    from: localInstant(from, timezone),
    until: localInstant(until, timezone),
  }));

/** What the table says by itself, as if it had never been edited. */
export const configuredRoster = (rota: Rota, from: Date, to = from): Roster => ({
  ...rosterOfLayers(layersOf(rota, from), from, to),
  overrides: configuredOverrides(rota).map((one) => ({ source: "config", person: one.person, ...spanOf(one) })),
});

/** Where events overlap, the one that begins later wins, as a day's stand-in does within a week. */
export const byPrecedence = (a: Pick<CopiedShift, "writtenFrom">, b: Pick<CopiedShift, "writtenFrom">): number =>
  a.writtenFrom.getTime() - b.writtenFrom.getTime();

export async function rosterDuring(db: Db, rota: NamedRota, known: Span): Promise<Roster> {
  const asked = { rota: rota.id, ...datesOf(known) };
  const [stored, standIns, copied, away] = await Promise.all([
    versionsFrom(db, asked),
    overridesDuring(db, asked),
    copiedDuring(db, asked),
    absencesDuring(db, asked),
  ]);
  const booking = (source: string, row: { person: string; from: Date; until: Date }): Booking => ({
    source,
    person: row.person,
    ...spanOf(row),
  });
  // A rota is stored a moment after the config that brings it has been loaded.
  const settled =
    stored.length === 0
      ? configuredRoster(rota, asked.from)
      : {
          versions: stored.map(({ from, layers }) => ({ fromMs: from.getTime(), layers })),
          overrides: copied.filter(({ origin }) => origin === "config").map((row) => booking("config", row)),
        };
  const events = copied.filter(({ origin }) => origin === "feed").sort(byPrecedence);
  return {
    known,
    versions: settled.versions,
    events: events.map((row) => ({ ...booking(`event${row.writtenFrom.getTime()}`, row), followers: row.followers })),
    overrides: [...settled.overrides, ...standIns.map((row) => booking(`override${row.id}`, row))],
    absences: away.map((row) => ({ person: row.person, ...spanOf(row) })),
  };
}

/** Enough to give the stints from `from` to `to`, each with its true ends. */
export function rosterAround(db: Db, rota: NamedRota, from: Date, to: Date): Promise<Roster> {
  const margin = marginMs([rota, ...rota.layers].map(({ shift = rota.shift }) => shiftLengthMs(shift)));
  return rosterDuring(db, rota, { fromMs: from.getTime() - margin, untilMs: to.getTime() + margin });
}
