import { pointsOf } from "../../../../analysis/series.ts";
import { asArrivals } from "../../../../diagnosis/signals/chance.ts";
import { CONVINCING, type Shift } from "../../../../diagnosis/signals/shift.ts";
import type { Answer } from "../survey/focus.ts";
import { allIn, type Level, usualAmong } from "../survey/levels.ts";
import type { Scope } from "../survey/scope.ts";
import { type Shifted, shiftsIn } from "../survey/shifts.ts";

export interface Rise<One extends Level = Level> extends Shifted<One> {
  /** Surely above its own past or, for a new instance, above that of its service's others. */
  hasRisen: boolean;
  gain: number;
}

interface Way {
  /** What is less than this many times its usual level has not risen. */
  factor: number;
  /** For a quantity that rests at zero: the wavering to assume. */
  leastNoise?: number;
  /** It is the rate of something that happens now and then. */
  isOfEvents?: boolean;
  /** Whether it may follow the time of day. */
  isCyclic?: boolean;
}

/** Every level that has recent data, with how it stands against its past. */
export async function risesIn<One extends Level>(scope: Scope, answers: Answer<One>[], way: Way): Promise<Rise<One>[]> {
  const { factor, leastNoise, isOfEvents, isCyclic } = way;
  const isLarge = ({ level, before }: Shift) => level >= factor * before;
  const found = await Promise.all(
    answers.map((answer) =>
      shiftsIn(answer, {
        seriesOf: ({ times, values }) =>
          isOfEvents ? asArrivals({ times, values }, answer.watch, true) : { times, values, leastNoise },
        mayBeHabit: (shift) => Boolean(isCyclic) && shift.certainty >= CONVINCING && isLarge(shift),
      }),
    ),
  );
  const all = allIn(answers);
  return found.flat().map((one) => {
    const { level, before, certainty, from } = one.shift;
    if (!Number.isNaN(before)) {
      // The past of an instance that began within the window is its warming up, so its fellows' counts too.
      const isLate = !isOfEvents && (pointsOf(one.item)[0]?.time ?? 0) > scope.window.earliest;
      const usual = Math.max(before, (isLate && usualAmong(all, one.item, scope)) || 0);
      return { ...one, gain: level - usual, hasRisen: certainty >= CONVINCING && level >= factor * usual };
    }
    const usual = usualAmong(all, one.item, scope);
    const hasRisen = level >= Math.max(2, factor) * usual && level > (leastNoise ?? 0);
    return { ...one, shift: { ...one.shift, onset: from }, gain: level - (usual || 0), hasRisen };
  });
}
