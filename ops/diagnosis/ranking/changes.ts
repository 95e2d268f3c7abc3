import { ANY_SERVICE, type SignKind } from "../../../core/tools/signs.ts";
import { MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { type Board, unexplainedIn } from "./board.ts";
import { type Clue, isSymptom } from "./clues.ts";
import { showsHarm, wasExamined } from "./views.ts";
import { byScore, LIKELY, type Weighed, weigh } from "./weigh.ts";

export type Dismissal =
  | { why: "unrelated" | "early" | "late" | "harmless" | "nothing_followed" | "seasonal" }
  | { why: "explained"; by: Clue };

/** A change may be reported a moment after it took effect. */
const WINDOW_MS = { from: -15 * SECOND_MS, to: 15 * MINUTE_MS };
/** One that might reach any service has only its timing to go by. */
const CLOSELY_MS = 5 * MINUTE_MS;
/** What is wrong with a release shows as one of these, or as a bare symptom. */
const SHOWS_AS: SignKind[] = ["code", "retries"];
/** A symptom with a change just before it is as telling as a fault. */
const CORROBORATED = 1.25;
const BELOW_ITS_FAULT = 0.6;

const delayMs = (change: Clue, effect: Clue, { onset }: Board) =>
  Date.parse(effect.since ?? onset ?? "") - Date.parse(change.since ?? "");

function follows(effect: Clue, change: Clue, board: Board): boolean {
  const isOfAny = change.instance === ANY_SERVICE;
  const afterMs = delayMs(change, effect, board);
  const isSoonAfter = afterMs >= WINDOW_MS.from && afterMs <= (isOfAny ? CLOSELY_MS : WINDOW_MS.to);
  return isSoonAfter && (isOfAny || effect.service === change.service);
}

/** Matches deploys, config and flag changes to the onset. `suspects` are sorted, and `symptoms` are all that were seen. */
export function judgeChanges(board: Board, suspects: Weighed[], symptoms: Weighed[]) {
  const [guilty, cleared]: [Weighed[], (Clue & Dismissal)[]] = [[], []];
  const [likeliest] = suspects;
  const changes = board.clues.filter(({ kind }) => kind === "deploy").map((clue) => weigh(clue, board));
  for (const change of changes.sort((a, b) => Date.parse(b.since ?? "") - Date.parse(a.since ?? ""))) {
    const isOfAny = change.instance === ANY_SERVICE;
    const effects = (isOfAny ? suspects.slice(0, 1) : suspects).filter((effect) => follows(effect, change, board));
    const fault = effects.find((one) => one.score >= LIKELY && !isSymptom(one) && !SHOWS_AS.includes(one.kind));
    const own = effects.find((one) => showsHarm(one, board) || SHOWS_AS.includes(one.kind));
    const felt = symptoms.find((symptom) => showsHarm(symptom, board) && follows(symptom, change, board));
    const score = own ? scoreAfter(own, board) : 0;
    if (change.place === "unrelated" && !isOfAny) cleared.push({ ...change, why: "unrelated" });
    // A release may well be what brought its own service's fault, so it stays on the list, below that fault.
    else if (fault) guilty.push({ ...change, score: fault.score * BELOW_ITS_FAULT });
    else if (own && score >= LIKELY) {
      // Where the service has a change of its own, that is the likelier.
      const isSecond =
        guilty.some(({ service }) => service === own.service) ||
        (isOfAny && changes.some((other) => other.instance !== ANY_SERVICE && follows(own, other, board)));
      guilty.push({
        ...blame(change, own),
        place: isOfAny ? "unplaced" : own.place,
        score: isSecond ? score * BELOW_ITS_FAULT : score,
      });
    } else if (felt && likeliest && likeliest.score >= LIKELY)
      cleared.push({ ...change, why: "explained", by: likeliest });
    else if (wasWatched(change, board)) cleared.push({ ...change, why: "nothing_followed" });
  }
  return { guilty: guilty.sort(byScore), cleared };
}

/** The alerting service's own symptom says little by itself, and much when a change came just before it. */
function scoreAfter(effect: Weighed, board: Board): number {
  const unexplained = effect.service === board.service && isSymptom(effect) ? unexplainedIn(effect.service, board) : 0;
  return Math.min(1, Math.max(effect.score * CORROBORATED, 0.9 * unexplained));
}

/** Nothing is seen to follow a change whose service nobody could measure, and that does not clear it. */
const wasWatched = ({ service }: Clue, board: Board): boolean =>
  (["errors", "latency", "logs"] as const).some((kind) => wasExamined(service, kind, board));

function blame(change: Weighed, effect: Weighed): Weighed {
  const where = effect.service === change.service ? "" : ` ${effect.service}`;
  return {
    ...change,
    evidence: [...new Set([...change.evidence, ...effect.evidence])],
    chart: change.chart ?? effect.chart,
    accountsFor: [effect.service],
    says: {
      en: `${change.says.en}. Then${where}: ${effect.says.en}`,
      zh: `${change.says.zh}；随后${where} ${effect.says.zh}`,
    },
  };
}
