// What becomes of an edit: when it takes effect, and whose turn it is from then on.
import { isDeepStrictEqual } from "node:util";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { localInstant } from "../analysis/local-time.ts";
import type { Rota } from "./config.ts";
import { type Carried, inTurn, type Layer, nearestTurn, turnStartMs } from "./layers.ts";
import { rosterOfLayers, stintOf } from "./shifts.ts";
import { ALWAYS } from "./spans.ts";

const startDay = ({ startMs }: Layer) => Math.floor(startMs / DAY_MS);
const timing = ({ startMs, shiftMs, timezone }: Layer) => [startMs, shiftMs, timezone];
const window = ({ hours, days, only }: Layer) => [hours, days, only?.working];

export const asWritten = (layers: Layer[]): Layer[] => layers.map(({ carried, ...written }) => written);

/** The end of the running shift, or `now` when there is none or only people who have left could take it. */
export function nextHandover(running: Layer[], edited: Layer[], now: Date, leavers: string[]): Date {
  const roster = { ...rosterOfLayers(running, now), absences: leavers.map((person) => ({ person, ...ALWAYS })) };
  const { person, until } = stintOf(roster, now.getTime());
  if (!person) return now;
  // A rota that is given a later first day runs on as it is until then, or its first person would cover all that time.
  const [[old], [lowest]] = [running, edited];
  const isUnderWay = old && turnStartMs(old, 0) <= now.getTime();
  return new Date(Math.max(until.getTime(), isUnderWay && lowest ? turnStartMs(lowest, 0) : 0));
}

/** A time is taken as it is, and a day means its first hand-over, or else the rota's usual hour. */
export function statedInstant(stated: string, { timezone, handover }: Rota, running: Layer[]): Date {
  if (stated.includes("T")) return localInstant(stated, timezone);
  const midnight = localInstant(`${stated}T00:00`, timezone);
  const { until } = stintOf(rosterOfLayers(running, midnight), midnight.getTime() - 1);
  return until < later(midnight, DAY_MS) ? until : localInstant(`${stated}T${handover}`, timezone);
}

/** The layer's next turn at `ms`, and whether it is already under way. */
function turnAround(layer: Layer, ms: number) {
  const turn = nearestTurn(layer, ms, "ahead");
  return turn === undefined ? undefined : { turn, isUnderWay: nearestTurn(layer, ms - 1, "back") === turn };
}

/** A person may be in a list twice, and each of their places is told from the other. */
const places = (names: string[]) =>
  names.map((name, at) => `${name} ${names.slice(0, at).filter((other) => other === name).length}`);

function carry(
  list: "people" | "backups",
  old: Layer,
  edited: Layer,
  ms: number,
  isStated: boolean,
): Carried | undefined {
  const [names, carried] = [edited[list], old.carried?.[list]];
  if (isDeepStrictEqual([old[list], timing(old)], [names, timing(edited)])) return carried;
  const [before, after] = [turnAround(old, ms), turnAround(edited, ms)];
  if (!before || !after || before.turn < 0 || names.length === 0 || old[list].length === 0) return undefined;

  const [current] = inTurn(old[list], carried, before.turn);
  const finishes = before.isUnderWay && current !== undefined && (!isStated || names.includes(current));
  const coming = inTurn(
    places(old[list]),
    carried && { ...carried, finishing: undefined },
    before.turn + Number(finishes),
  );
  const place = coming.map((one) => places(names).indexOf(one)).find((at) => at >= 0) ?? 0;
  if (finishes) return { turn: after.turn + 1, place, finishing: current };
  // Where the hand-over has moved, the next person's turn would otherwise be the hour between the old time and the new.
  const isStub =
    !before.isUnderWay && after.isUnderWay && turnStartMs(edited, after.turn + 1) - ms < edited.shiftMs / 2;
  return isStub ? { turn: after.turn + 1, place, finishing: names[place] } : { turn: after.turn, place };
}

/** Which old layer each edited one continues. One with another first day starts afresh, in the order written. */
function predecessors(running: Layer[], edited: Layer[]): Map<Layer, Layer> {
  const pairs = edited.flatMap((layer, at) =>
    running.flatMap((old, oldAt) => {
      const shared = layer.people.filter((name) => old.people.includes(name)).length / layer.people.length;
      const likeness = 2 * shared + Number(isDeepStrictEqual(window(old), window(layer)));
      if (startDay(old) !== startDay(layer) || likeness === 0) return [];
      return [{ layer, old, likeness: likeness + (at === oldAt ? 0.01 : 0) }];
    }),
  );
  const found = new Map<Layer, Layer>();
  for (const { layer, old } of pairs.sort((a, b) => b.likeness - a.likeness))
    if (!found.has(layer) && ![...found.values()].includes(old)) found.set(layer, old);
  return found;
}

/**
 * The edited layers, set so that from `from` on each goes on with whoever was next. A turn that is under way, such as
 * a week of nights, is finished by its person, unless a stated day takes them off the layer.
 */
export function carryOn(running: Layer[], edited: Layer[], from: Date, isStated: boolean): Layer[] {
  const found = predecessors(running, edited);
  return edited.map((layer) => {
    const old = found.get(layer);
    if (!old) return layer;
    const [people, backups] = (["people", "backups"] as const).map((list) =>
      carry(list, old, layer, from.getTime(), isStated),
    );
    return people || backups
      ? { ...layer, carried: { ...(people && { people }), ...(backups && { backups }) } }
      : layer;
  });
}
