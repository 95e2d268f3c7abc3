// Copies the config's overrides and a feed's events into the database. What has passed is never touched.
import { and, gte, inArray } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { chunked } from "../../core/util/collections.ts";
import type { NamedRota } from "./config.ts";
import { byPrecedence, configuredOverrides, copiedDuring, NEVER } from "./roster.ts";
import { latest, overlap, spanOf } from "./spans.ts";
import { type CopiedShift, copiedShifts } from "./tables.ts";

export interface Written {
  person: string;
  from: Date;
  until: Date;
}

const MOST_FOLLOWERS = 10;
const ROWS_AT_ONCE = 500;

const isCopyOf = (row: CopiedShift, { person, from, until }: Written) =>
  row.person === person && Number(row.writtenFrom) === Number(from) && Number(row.until) === Number(until);

async function liveCopies(tx: Tx, rota: string, origin: CopiedShift["origin"]): Promise<CopiedShift[]> {
  const rows = await copiedDuring(tx, { rota, from: tx.now, until: NEVER });
  return rows.filter((row) => row.origin === origin);
}

/** Those that have begun end now. */
async function end(tx: Tx, rows: CopiedShift[]): Promise<void> {
  if (rows.length === 0) return;
  const areThese = inArray(
    copiedShifts.id,
    rows.map(({ id }) => id),
  );
  await tx.delete(copiedShifts).where(and(areThese, gte(copiedShifts.from, tx.now)));
  await tx.update(copiedShifts).set({ until: tx.now }).where(areThese);
}

async function add(tx: Tx, rows: Omit<CopiedShift, "id">[]): Promise<void> {
  for (const some of chunked(rows, ROWS_AT_ONCE)) await tx.insert(copiedShifts).values(some);
}

/** An override is meant at once, so one that is added begins now at the earliest, and one that is removed ends now. */
export async function copyOverrides(tx: Tx, rota: NamedRota, isNewRota: boolean): Promise<void> {
  const stored = await liveCopies(tx, rota.id, "config");
  const earliest = isNewRota ? new Date(0) : tx.now;
  const [kept, fresh]: [CopiedShift[], Written[]] = [[], []];
  for (const written of configuredOverrides(rota).filter(({ until }) => until > earliest)) {
    const row = stored.find((one) => isCopyOf(one, written) && !kept.includes(one));
    const meets = (other: Written) => overlap(spanOf(other), spanOf(written));
    // The later of two wins, so a row stays only if it is newer than those that it must win over.
    if (row && !fresh.some(meets) && !kept.some((other) => meets(other) && other.id > row.id)) kept.push(row);
    else fresh.push(written);
  }
  await end(
    tx,
    stored.filter((row) => !kept.includes(row)),
  );
  const copy = { rota: rota.id, origin: "config" as const, followers: [] };
  await add(
    tx,
    fresh.map((one) => ({ ...copy, ...one, writtenFrom: one.from, from: latest(one.from, earliest) })),
  );
}

/** The people of the events after this one, and then of those before. */
function followersOf(events: Written[], at: number): string[] {
  const people = new Set([...events.slice(at), ...events.slice(0, at)].map(({ person }) => person));
  return [...people].slice(1, 1 + MOST_FOLLOWERS);
}

/**
 * Replaces the events that have yet to begin. A running one stays as it was, and whatever took its place in the feed
 * waits for its end, which is returned. With no event running, `heldUntil` is the end of a layer's shift that all must
 * wait for. `events` are in the order of their starts.
 */
export async function copyEvents(
  tx: Tx,
  rota: string,
  events: Written[],
  heldUntil?: Date | null,
): Promise<Date | null> {
  const stored = await liveCopies(tx, rota, "feed");
  const running = stored.filter(({ from }) => from <= tx.now).sort(byPrecedence);
  const earliest = running.length === 0 && heldUntil ? latest(heldUntil, tx.now) : tx.now;
  const wanted = events.flatMap((event, at) => {
    if (running.some((row) => isCopyOf(row, event))) return [];
    const ahead = running.filter(({ writtenFrom }) => writtenFrom >= event.from).map(({ until }) => until);
    const from = latest(event.from, earliest, ...ahead);
    const row = { rota, origin: "feed" as const, ...event, writtenFrom: event.from, from };
    return from < event.until ? [{ ...row, followers: followersOf(events, at) }] : [];
  });
  const keyOf = (row: Omit<CopiedShift, "id">) =>
    [row.person, +row.writtenFrom, +row.from, +row.until, row.followers].join();
  const [had, wants] = [new Set(stored.map(keyOf)), new Set(wanted.map(keyOf))];
  await end(
    tx,
    stored.filter((row) => row.from > tx.now && !wants.has(keyOf(row))),
  );
  const fresh = wanted.filter((row) => !had.has(keyOf(row)));
  await add(tx, fresh);

  if (earliest > tx.now) return earliest;
  const holder = [...running, ...fresh.filter(({ from }) => from <= tx.now)].sort(byPrecedence).at(-1);
  const meant = events.findLast(({ from, until }) => from <= tx.now && tx.now < until);
  return holder && holder.person !== meant?.person ? holder.until : null;
}

/** For a rota that has left the config. */
export async function endCopies(tx: Tx, rota: string): Promise<void> {
  await end(tx, await copiedDuring(tx, { rota, from: tx.now, until: NEVER }));
}
