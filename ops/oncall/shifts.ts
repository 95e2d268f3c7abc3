import { DAY_MS } from "../../core/util/clock.ts";
import { inTurn, type Layer, layerAt, turnStartMs } from "./layers.ts";
import { ALWAYS, common, datesOf, holds, type Span, sideOf } from "./spans.ts";

/** An override, or an event of a feed. */
export interface Booking extends Span {
  source: string;
  person: string;
  /** Who takes an event whose person is away. */
  followers?: string[];
}

/** All that decides who is on call in one rota during `known`. In each list, a later entry wins. */
export interface Roster {
  known: Span;
  versions: { fromMs: number; layers: Layer[] }[];
  events: Booking[];
  overrides: Booking[];
  absences: (Span & { person: string })[];
}

/** A time for which one person is on call: a shift or an override, or what others leave of either. */
export interface Stint {
  /** Names the turn, the event or the override. */
  source: string;
  /** Null in a gap. */
  person: string | null;
  from: Date;
  until: Date;
  /** A turn of nights, say, goes on after each of its stints. */
  turnEndsMs: number;
}

/** What one override, event or layer says about a moment. Its span is how long that stays so. */
interface Offer extends Span {
  source: string;
  applies: boolean;
  isOverride?: true;
  inTurn: string[];
  backups: string[];
  turnEndsMs: number;
}

function offerOf({ source, person, followers = [], ...span }: Booking, ms: number): Offer {
  const applies = holds(span, ms);
  const people = applies ? [person, ...followers] : [];
  return { ...sideOf(span, ms), source, applies, inTurn: people, backups: [], turnEndsMs: span.untilMs };
}

function* offersAt({ overrides, events, versions }: Roster, ms: number): Generator<Offer> {
  for (const override of overrides.toReversed()) yield { ...offerOf(override, ms), isOverride: true };
  for (const event of events.toReversed()) yield offerOf(event, ms);
  const current = versions.findLastIndex(({ fromMs }) => fromMs <= ms);
  const { fromMs = ALWAYS.fromMs, layers = [] } = versions[current] ?? {};
  const inForce = { fromMs, untilMs: versions[current + 1]?.fromMs ?? ALWAYS.untilMs };
  yield { ...inForce, source: "version", applies: false, inTurn: [], backups: [], turnEndsMs: 0 };
  for (const [at, layer] of [...layers.entries()].reverse()) {
    const { turn, ...when } = layerAt(layer, ms);
    yield {
      ...when,
      source: `${at === 0 ? "" : `layer${at}`}shift${turn}`,
      inTurn: inTurn(layer.people, layer.carried?.people, turn),
      backups: inTurn(layer.backups, layer.carried?.backups, turn),
      turnEndsMs: turnStartMs(layer, turn + 1),
    };
  }
}

const awayAt = ({ absences }: Roster, ms: number) =>
  new Set(absences.flatMap((absence) => (holds(absence, ms) ? [absence.person] : [])));

type Piece = Span & Omit<Stint, "from" | "until">;

/** Who is on call at `ms`, and a time around it in which nothing changes that bears on that. */
function pieceAt(roster: Roster, ms: number): Piece {
  const away = awayAt(roster, ms);
  let span = roster.absences.reduce((all, absence) => common(all, sideOf(absence, ms)), ALWAYS);
  for (const offer of offersAt(roster, ms)) {
    span = common(span, offer);
    const person = offer.applies && offer.inTurn.find((name) => !away.has(name));
    if (person) return { ...span, source: offer.source, person, turnEndsMs: offer.turnEndsMs };
  }
  return { ...common(span, roster.known), source: "gap", person: null, turnEndsMs: 0 };
}

/** The stint under way at `ms`. It is followed no further than the roster knows. */
export function stintOf(roster: Roster, ms: number): Stint {
  const piece = pieceAt(roster, ms);
  const goesOn = (atMs: number) => {
    const other = holds(roster.known, atMs) ? pieceAt(roster, atMs) : undefined;
    return other?.source === piece.source && other.person === piece.person ? other : undefined;
  };
  for (let before = goesOn(piece.fromMs - 1); before; before = goesOn(piece.fromMs - 1)) piece.fromMs = before.fromMs;
  for (let after = goesOn(piece.untilMs); after; after = goesOn(piece.untilMs)) piece.untilMs = after.untilMs;
  const { source, person, turnEndsMs } = piece;
  return { source, person, turnEndsMs, ...datesOf(piece) };
}

/** Shifts of minutes would otherwise make a list of months take seconds. */
const MOST_STINTS = 2000;

/** From the stint under way at `from` to the one under way at `to`, gaps included. */
export function* stintsBetween(roster: Roster, from: Date, to: Date): Generator<Stint> {
  for (let [count, time] = [0, from]; time <= to && count < MOST_STINTS; count++) {
    const stint = stintOf(roster, time.getTime());
    yield stint;
    time = stint.until;
  }
}

/** How far before and after a moment a roster must be known, for the stint under way to have its true ends. */
export const marginMs = (shiftsMs: number[]): number => Math.max(7 * DAY_MS, ...shiftsMs) + DAY_MS;

/** A roster of layers alone, to be asked about `from` to `to`. */
export function rosterOfLayers(layers: Layer[], from: Date, to = from): Roster {
  const margin = marginMs(layers.map(({ shiftMs }) => shiftMs));
  const known = { fromMs: from.getTime() - margin, untilMs: to.getTime() + margin };
  return { known, versions: [{ fromMs: ALWAYS.fromMs, layers }], events: [], overrides: [], absences: [] };
}

/** Where everybody stands at `ms`. `others` are in the order to try them, and none of them is away or covered. */
export function standingAt(roster: Roster, ms: number) {
  const away = awayAt(roster, ms);
  const present = (names: string[]) => names.filter((name) => !away.has(name));
  const offers = [...offersAt(roster, ms)];
  const manned = offers.filter(({ applies, inTurn }) => applies && present(inTurn).length > 0);
  const rostered = manned.find(({ isOverride }) => !isOverride);
  const heads = manned.filter((offer) => offer.isOverride || offer === rostered).map((one) => present(one.inTurn)[0]);
  const [primary] = heads;
  const covered = heads.flatMap((name) => (name && name !== primary ? [name] : []));
  const inOrder = [
    ...(rostered?.backups ?? []),
    ...[...manned, ...offers].flatMap((offer) => offer.inTurn),
    ...offers.flatMap(({ backups }) => backups),
  ];
  const others = present([...new Set(inOrder)]).filter((name) => !heads.includes(name));
  return { primary, others, covered, away };
}
