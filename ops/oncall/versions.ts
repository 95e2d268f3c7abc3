// Keeps each version of a rota's layers, with the time from which it holds.
import { isDeepStrictEqual } from "node:util";
import { and, eq, gt } from "drizzle-orm";
import { audit, SERVER } from "../../core/audit/audit.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { asWritten, carryOn, nextHandover, statedInstant } from "./carry-on.ts";
import type { NamedRota } from "./config.ts";
import { layersOf } from "./definition.ts";
import { type Layer, layerAt } from "./layers.ts";
import { configuredRoster, overridesDuring, versionsFrom } from "./roster.ts";
import { stateOf } from "./rotas.ts";
import { standingAt } from "./shifts.ts";
import { latest } from "./spans.ts";
import { type Version, versions } from "./tables.ts";

const BEGINNING = new Date(0);

export const namesIn = (layers: Layer[]): string[] =>
  layers.flatMap(({ people, backups, carried = {} }) => [
    ...people,
    ...backups,
    ...Object.values(carried).flatMap(({ finishing }) => finishing ?? []),
  ]);

const isAt = (rota: string, from: Date) => and(eq(versions.rota, rota), eq(versions.from, from));

/** Makes `next` the only version after the running one. */
async function replacePending(tx: Tx, rota: string, next?: Version): Promise<void> {
  await tx.delete(versions).where(and(eq(versions.rota, rota), gt(versions.from, tx.now)));
  if (next)
    await tx
      .insert(versions)
      .values(next)
      .onConflictDoUpdate({ target: [versions.rota, versions.from], set: next });
  const action = !next ? "rota.change_withdrawn" : next.isRemoved ? "rota.ended" : "rota.change_scheduled";
  await audit(tx, { actor: SERVER, action, details: { rota, from: next?.from.toISOString() ?? null } });
}

/**
 * A release that kept no versions did keep whom it last announced. If the rota was edited along with the upgrade, that
 * person finishes the running shift, and the list goes on from them.
 */
async function asLastAnnounced(tx: Tx, rota: NamedRota, layers: Layer[]): Promise<Layer[]> {
  const [state, [layer]] = [await stateOf(tx, rota.id), layers];
  if (!state || !layer?.people.includes(state.person)) return layers;
  const { turn, fromMs } = layerAt(layer, tx.now.getTime());
  const standIns = await overridesDuring(tx, { rota: rota.id, from: state.since, until: state.since });
  const isThisShift = turn >= 0 && state.since.getTime() === fromMs && standIns.length === 0;
  if (!isThisShift || standingAt(configuredRoster(rota, state.since), fromMs).primary === state.person) return layers;
  const place = layer.people.indexOf(state.person);
  // With the turn moved back by whole rounds, the weeks before it rotate too.
  const people = { turn: turn - layer.people.length * (turn + 1), place };
  return layers.with(0, { ...layer, carried: { people } });
}

async function nextVersion(tx: Tx, rota: NamedRota, running: Version, leavers: string[]) {
  const edited = layersOf(rota, tx.now);
  const version = { rota: rota.id, statedDay: rota.from ?? null, isRemoved: false };
  if (running.isRemoved) {
    const [last] = await versionsFrom(tx, { rota: rota.id, from: later(running.from, -1) });
    const isBack = last && isDeepStrictEqual(asWritten(last.layers), edited);
    return { ...version, from: tx.now, layers: isBack ? last.layers : edited };
  }
  if (isDeepStrictEqual(asWritten(running.layers), edited)) return undefined;
  const stated = rota.from ? statedInstant(rota.from, rota, running.layers) : undefined;
  const isStated = stated !== undefined && (stated > tx.now || rota.from !== running.statedDay);
  const wanted = isStated ? stated : nextHandover(running.layers, edited, tx.now, leavers);
  const from = latest(wanted, tx.now);
  return { ...version, from, layers: carryOn(running.layers, edited, from, isStated) };
}

/**
 * Stores the rota's layers if they have changed. Each edit is measured against the running version, so a second one
 * replaces the first, and one that is undone leaves nothing. Returns whether the rota is new to the database.
 */
export async function followLayers(tx: Tx, rota: NamedRota, hasLeft: (name: string) => boolean): Promise<boolean> {
  const [running, ...pending] = await versionsFrom(tx, { rota: rota.id, from: tx.now });
  const statedDay = rota.from ?? null;
  if (!running) {
    const layers = await asLastAnnounced(tx, rota, layersOf(rota, tx.now));
    await tx.insert(versions).values({ rota: rota.id, from: BEGINNING, layers, statedDay });
    return true;
  }
  const next = await nextVersion(tx, rota, running, namesIn(running.layers).filter(hasLeft));
  if (!isDeepStrictEqual(pending, next ? [next] : [])) await replacePending(tx, rota.id, next);
  if (!next && running.statedDay !== statedDay)
    await tx.update(versions).set({ statedDay }).where(isAt(rota.id, running.from));
  return false;
}

/** So that a later rota of the same name does not wait for this one's hand-over. */
export async function endLayers(tx: Tx, rota: string): Promise<boolean> {
  const [running] = await versionsFrom(tx, { rota, from: tx.now });
  if (!running || running.isRemoved) return false;
  await replacePending(tx, rota, { rota, from: tx.now, layers: [], statedDay: null, isRemoved: true });
  return true;
}
