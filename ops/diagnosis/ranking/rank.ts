import { offThread } from "../../analysis/threads.ts";
import { type Board, boardOf } from "./board.ts";
import { type Dismissal, judgeChanges } from "./changes.ts";
import { type Clue, isSymptom, turnsCallsAway } from "./clues.ts";
import { findDesertions, findUnreached } from "./desertions.ts";
import { RESOURCE_FAULTS, weighFaults } from "./faults.ts";
import { findSurges } from "./load.ts";
import { findOrigins } from "./origins.ts";
import { findParts } from "./parts.ts";
import { findPlaces } from "./places.ts";
import type { Scene } from "./scene.ts";
import { type Confidence, combine, standingOf } from "./standing.ts";
import { byScore, isUsedUnseen, LIKELY, POSSIBLE, PROBABLE, type Weighed, weigh } from "./weigh.ts";

export interface Ranking {
  /** Absent when the result is inconclusive. */
  verdict?: Weighed;
  /** Other faults that are as plain as the verdict's, and that it does not explain. */
  also: Weighed[];
  /** An inconclusive result's is low. */
  confidence: Confidence;
  /** Whether anything is known of what the alerting service calls. */
  mapped: boolean;
  onset?: string;
  /** Likeliest first. */
  causes: Weighed[];
  /** Too faint to be leads, likeliest first. */
  longShots: Weighed[];
  symptoms: Weighed[];
  ruledOut: (Clue & Dismissal)[];
}

/** What is left of a suspect's score once something else accounts for its trouble. */
const ACCOUNTED_FOR = 0.45;

/** Weighs signs against the graph and the onset. It is pure: the same scene always ranks the same. */
export function rank(scene: Scene): Ranking {
  const board = boardOf(scene);
  const seen = scene.clues.filter(({ kind }) => kind !== "deploy").map((clue) => weigh(clue, board));
  const related = seen.filter(({ place }) => place !== "unrelated");
  const symptoms = related.filter((clue) => isSymptom(clue) && ["near", "unknown"].includes(clue.timing)).sort(byScore);

  const found = findOrigins(board);
  const faults = weighFaults(board, found);
  const origins = found.map((origin) => (hasFaultBelow(origin, faults, board) ? discounted(origin) : origin));
  const weighed = [...faults, ...origins, ...findUnreached(board, origins), ...findDesertions(board)]
    .filter(({ score }) => score > 0)
    .sort(byScore);
  const direct = weighed.filter((clue) => !dismissalOf(clue));

  const places = findPlaces(board, related, faults);
  const behind = places.length > 0 ? places : [...findSurges(board, direct), ...findParts(board, direct)];
  const suspects = accountFor(direct, behind);
  const { guilty, cleared } = judgeChanges(board, suspects, symptoms);
  const all = combine(accountFor(suspects, guilty));

  const causes = all.filter(({ score }) => score >= POSSIBLE);
  const verdict = causes.find(({ score }) => score >= LIKELY);
  const isVictim = ({ service }: Clue) => board.graph.isDeeper(board.service ?? service, service);
  const dismissed = [...faults, ...seen.filter((clue) => isSymptom(clue) && !isVictim(clue))].flatMap(
    (clue): Ranking["ruledOut"] => {
      const why = dismissalOf(clue);
      return why ? [{ ...clue, why }] : [];
    },
  );
  const habits = scene.seasonal.filter((clue) => weigh(clue, board).place !== "unrelated");
  return {
    ...{ verdict, ...standingOf(verdict, causes, board), causes, symptoms, mapped: board.mapped, onset: board.onset },
    longShots: [...all.filter(({ score }) => score < POSSIBLE), ...weighed.filter(dismissalOf)].sort(byScore),
    ruledOut: [...habits.map((clue) => ({ ...clue, why: "seasonal" as const })), ...dismissed, ...cleared],
  };
}

export const rankOffThread = offThread(import.meta.url, rank);

const discounted = (suspect: Weighed): Weighed => ({ ...suspect, score: suspect.score * ACCOUNTED_FOR });

/** Requests show where a harm stops, which is only where it begins if all that lies below has requests to show. */
function hasFaultBelow(origin: Weighed, faults: Weighed[], board: Board): boolean {
  const others = faults.filter(
    ({ score, harmless, explains }) => score >= PROBABLE && !harmless && explains === undefined,
  );
  if (others.some(({ service }) => service === origin.service)) return false;
  const isTracedBelow = ({ explains, score, service }: Weighed) =>
    explains !== undefined && score >= origin.score / 2 && board.graph.isDeeper(service, origin.service);
  if (faults.some(isTracedBelow)) return true;
  return others.some((fault) => {
    if (fault.place === "unplaced") return isUsedUnseen(fault) && fault.timing !== "late";
    const isUncounted = board.partsOf(fault.service).every(({ view }) => !view || view.thin || view.certainty === 0);
    return (isUncounted || turnsCallsAway(fault)) && board.graph.calleesOf(origin.service).includes(fault.service);
  });
}

/** Adds what lies `behind` some suspects, and marks those down. */
function accountFor(suspects: Weighed[], behind: Weighed[]): Weighed[] {
  const isAccountedFor = (suspect: Weighed) =>
    behind.some((one) => one.score >= LIKELY && !suspect.known && one.accountsFor?.includes(suspect.service));
  return [...behind, ...suspects.map((suspect) => (isAccountedFor(suspect) ? discounted(suspect) : suspect))].sort(
    byScore,
  );
}

function dismissalOf({ kind, place, timing, harmless, score }: Weighed) {
  if (score >= LIKELY && !isSymptom({ kind })) return undefined;
  if (place === "unrelated") return place;
  if (timing === "early" || timing === "late") return timing;
  return harmless && RESOURCE_FAULTS.includes(kind) ? "harmless" : undefined;
}
