import { groupBy } from "../../../../core/util/collections.ts";
import { maxBy } from "../../../analysis/stats.ts";
import { UNUSUAL } from "../strength.ts";
import { findRise, judge, type Rise } from "./rise.ts";

/** A span, a call or a log statement. */
interface Step {
  /** The same wherever the same code ran. */
  key: string;
  /** Whose code that is. */
  service: string;
  /** The service that a call went to. */
  callee?: string;
  text: string;
  /** It tells of a failure, so its absence is no fault. */
  isError?: boolean;
  /** Its place in the whole request. */
  order: number;
}

/** The steps of a request, or of one service's part in it. */
export interface Path {
  request: string;
  timeMs: number;
  steps: Step[];
  endOrder: number;
}

/** A path on its way from one step to the next. Only a step's first time counts, so a loop's length does not. */
export interface Passage {
  path: Path;
  timeMs: number;
  taken: Map<string, Step>;
  from: Step;
  /** Absent at the end. */
  to?: Step;
}

/** From some step, requests now go on in a way that they hardly ever did. */
export interface Turn extends ReturnType<typeof judge> {
  rise: Rise<Passage>;
  /** The latest to take it. */
  passage: Passage;
  /** The step that they never used to take. */
  added?: Step;
  /** The step that used to come next, and is now left out. */
  skipped?: Step;
}

/** A way that was common before and is commoner now shows other traffic, not other code. */
const RARE = 0.1;
/** Fewer earlier requests than this do not show what a caller usually does. */
const LEAST_ALIKE = 5;

/**
 * Each step is judged among the requests that reached the step before it, so it does not matter which kinds of
 * request are the busy ones. `paths` has the oldest first.
 */
export function newTurns(paths: Path[]): Turn[] {
  const forks = groupBy(paths.flatMap(passagesOf), ({ from }) => from.key)
    .map((passages) => ({ passages, ways: groupBy(passages, ({ to }) => to?.key) }))
    .filter(({ ways }) => ways.length > 1);
  return forks.flatMap(({ passages, ways }) =>
    ways.flatMap(([one, another]) => {
      const rise = another && findRise(passages, ({ to }) => to?.key === one?.to?.key);
      return (rise && turnOf(rise, forks.length)) ?? [];
    }),
  );
}

function passagesOf(path: Path): Passage[] {
  const taken = new Map<string, Step>();
  for (const step of path.steps) if (!taken.has(step.key)) taken.set(step.key, step);
  return [...taken.values()].map((from, at, all) => ({ path, timeMs: path.timeMs, taken, from, to: all[at + 1] }));
}

/** Undefined where the same steps merely come in another order, as parallel ones do when one of them slows. */
function turnOf(rise: Rise<Passage>, tries: number): Turn | undefined {
  const { before, hits, shareBefore, shareAfter } = rise;
  const passage = hits.at(-1);
  if (!passage || shareBefore > RARE * shareAfter) return undefined;
  if (returnsToNewCaller(passage, before)) return undefined;
  const shareWith = (passages: Passage[], { key }: Step) =>
    passages.filter(({ taken }) => taken.has(key)).length / passages.length;
  const added = passage.to && shareWith(before, passage.to) <= RARE * shareAfter ? passage.to : undefined;
  const lost = groupBy(before, ({ to }) => to?.key).filter(([one]) => one?.to && shareWith(hits, one.to) < 0.5);
  const skipped = 2 * lost.flat().length > before.length ? maxBy(lost, (same) => same.length)?.[0]?.to : undefined;
  if ((!added && !skipped) || (skipped?.isError && !added?.isError)) return undefined;
  // Every request takes a faulty line of code. Where under half of them turn, it may be their data that has changed.
  const size = UNUSUAL + 0.6 * (shareAfter - shareBefore / RARE);
  return { rise, passage, added, skipped, ...judge(rise, size, tries) };
}

export const hasBegun = (service: string, { path, from }: Passage): boolean =>
  path.steps.some((step) => step.service === service && step.order <= from.order);

/** After a callee's last step comes its caller's next one, so another caller makes for another way. */
function returnsToNewCaller(passage: Passage, before: Passage[]): boolean {
  const service = passage.to?.service;
  if (!service || !hasBegun(service, passage)) return false;
  return before.filter((earlier) => hasBegun(service, earlier)).length < Math.min(before.length, LEAST_ALIKE);
}
