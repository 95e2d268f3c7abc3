import type { SignKind } from "../../../core/tools/signs.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { isInOtherNamespace } from "../../labels/subject.ts";
import { type Board, LONGEST_LEAD_MS } from "./board.ts";
import { buildsUp, type Clue, isHarm } from "./clues.ts";

/** `unplaced`: nothing says whether the alerting service needs it. */
type Place = "needed" | "unplaced" | "unrelated";

/** A clue with its place in the graph and in time, and how likely that makes it as the cause. */
export interface Weighed extends Clue {
  place: Place;
  timing: "near" | "unknown" | "early" | "late";
  /** Its service was examined, and serves its callers as well as ever. */
  harmless?: boolean;
  /** The services whose trouble it lies behind, though they do not call it. */
  accountsFor?: string[];
  score: number;
}

/** Scores from which a clue is listed, is named as the cause, explains others, and can be relied on. */
export const [POSSIBLE, LIKELY, PROBABLE, SURE] = [0.2, 0.36, 0.5, 0.66];

const STORE_FAULTS: SignKind[] = ["db_locks", "db_connections", "slow_queries", "replication", "cache_memory"];
/** Call graphs rarely hold stores, queues and hosts, so their absence from one does not clear them. */
const SHARED_FAULTS: SignKind[] = [...STORE_FAULTS, "disk", "node", "dns", "backlog"];
/** What an alert may be on because of trouble in some other service. */
const PASSED_ON: SignKind[] = ["errors", "latency", "down", "backlog", "crashing", "pool"];

const LONGEST_LAG_MS = 3 * MINUTE_MS;
const BY_TIMING = { near: 1, unknown: 0.85, early: 0.35, late: 0.35 };

export const byScore = (a: Weighed, b: Weighed): number => b.score - a.score;

export const isShared = ({ kind, shared }: Clue): boolean => shared || SHARED_FAULTS.includes(kind);

/** A store or the like, which any service may be waiting for. A machine has only its own services. */
export const isUsedUnseen = ({ kind, shared }: Clue): boolean =>
  kind !== "backlog" && (shared || kind === "dns" || STORE_FAULTS.includes(kind));

export const servicesOn = (node: string, { runsOn }: Board): string[] =>
  runsOn.flatMap(([service, where]) => (where === node ? service : []));

/** Its score is by its strength and its timing alone. */
export function weigh(clue: Clue, board: Board): Weighed {
  const timing = timingOf(clue, board);
  return { ...clue, place: placeOf(clue, board), timing, score: clue.strength * BY_TIMING[timing] };
}

function placeOf(clue: Clue, board: Board): Place {
  const { service: alerting, graph, mapped, clues, bounds = {} } = board;
  const tenants = servicesOn(clue.service, board);
  const isNeeded = (service: string) => alerting !== undefined && graph.needs(alerting, service);
  if (isNeeded(clue.service) || tenants.some(isNeeded)) return "needed";
  if (isShared(clue) && tenants.length === 0 && (!graph.has(clue.service) || clue.kind === "dns")) return "unplaced";
  if (isInOtherNamespace(clue, bounds)) return "unrelated";
  if (!mapped) return isBesideThePoint(clue, board) ? "unrelated" : "unplaced";
  const suffers = clues.some((other) => other.service === clue.service && (isHarm(other) || other.kind === "backlog"));
  return !graph.has(clue.service) && (suffers || clue.explains !== undefined) ? "unplaced" : "unrelated";
}

/** A disk that fills or a clock that drifts is not explained by whatever else is wrong at the time. */
function isBesideThePoint({ service, kind }: Clue, { service: alerting, about = [], isFelt, graph }: Board): boolean {
  if (isFelt || about.some((named) => named === kind || PASSED_ON.includes(named))) return false;
  return about.length > 0 || (alerting !== undefined && (graph.has(service) || kind === "cpu"));
}

function timingOf({ since, kind }: Clue, { onset, since: alerted }: Board): Weighed["timing"] {
  if (!since || !onset) return "unknown";
  const leadMs = Date.parse(onset) - Date.parse(since);
  // What began after the onset and before the alert may be what made it fire.
  if (leadMs < -LONGEST_LAG_MS) return Date.parse(since) <= Date.parse(alerted ?? "") ? "unknown" : "late";
  if (leadMs <= LONGEST_LEAD_MS) return "near";
  return buildsUp({ kind }) ? "unknown" : "early";
}
