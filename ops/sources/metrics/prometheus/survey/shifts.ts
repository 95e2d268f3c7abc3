import { isSeasonal } from "../../../../diagnosis/signals/seasons.ts";
import type { Measured, Shift } from "../../../../diagnosis/signals/shift.ts";
import { findShiftsOffThread } from "../../../../diagnosis/signals/shifts.ts";
import type { Answer, Item } from "./focus.ts";

export interface Shifted<One> {
  item: One;
  series: Measured;
  shift: Shift;
  /** It did the same at this time yesterday or last week. */
  seasonal: boolean;
}

interface Way<One> {
  seriesOf(item: One): Measured;
  /** Whether a change is worth asking about earlier days, where such a change can be a habit at all. */
  mayBeHabit?(shift: Shift, item: One): boolean;
  eitherWay?: boolean;
}

/** Each series that was read closely and has recent data, against its own past. */
export async function shiftsIn<One extends Item>(answer: Answer<One>, way: Way<One>): Promise<Shifted<One>[]> {
  const { seriesOf, mayBeHabit, eitherWay } = way;
  if (answer.close.length === 0) return [];
  const items = answer.close.map((item) => ({ item, series: seriesOf(item) }));
  const shifts = await findShiftsOffThread({ all: items.map(({ series }) => series), watch: answer.watch, eitherWay });
  const found = items.flatMap((one, at) => (shifts[at] ? [{ ...one, shift: shifts[at] }] : []));
  const doubted = found.filter(({ shift, item }) => shift.certainty > 0 && mayBeHabit?.(shift, item));
  const earlierOf = await answer.earlier(doubted.map(({ item }) => item));
  return found.map((one) => {
    const days = doubted.includes(one) ? Object.entries(earlierOf(one.item)) : [];
    const earlier = Object.fromEntries(days.map(([day, twin]) => [day, twin && seriesOf(twin)]));
    return { ...one, seasonal: isSeasonal(one.shift, earlier) };
  });
}
