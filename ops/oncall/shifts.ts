import { DAY_MS } from "../../core/util/clock.ts";
import { instantOf, wallMs } from "../analysis/local-time.ts";
import type { Rota } from "./config.ts";

/** A time for which one person is on call: a shift, an override, or what other overrides leave of either. */
export interface Stint {
  /** Names the shift or the override. */
  source: string;
  person: string;
  from: Date;
  until: Date;
}

const lengthMs = ({ shift }: Rota) => (shift === "daily" ? DAY_MS : 7 * DAY_MS);
const firstReadingMs = ({ start, handover }: Rota) => Date.parse(`${start}T${handover}Z`);

/** Counted on the wall clock, so a shift over a clock change is an hour longer or shorter. */
export const shiftStart = (rota: Rota, number: number): Date =>
  instantOf(firstReadingMs(rota) + number * lengthMs(rota), rota.timezone);

export function shiftNumberAt(rota: Rota, time: Date): number {
  // Around a clock change the wall clock can be one shift out, either way.
  let number = Math.floor((wallMs(time.getTime(), rota.timezone) - firstReadingMs(rota)) / lengthMs(rota)) + 1;
  while (shiftStart(rota, number) > time) number--;
  return number;
}

/** Everyone, beginning with whose shift this is. Before the rota starts its first person covers, so no page is lost. */
export function turnsFrom({ people }: Rota, number: number): string[] {
  const first = Math.max(0, number) % people.length;
  return [...people.slice(first), ...people.slice(0, first)];
}

/** From the stint under way at `from` to the one under way at `to`. Of two overrides, the later in the list wins. */
export function stintsBetween(rota: Rota, overrides: Stint[], from: Date, to: Date): Stint[] {
  const shifts: Stint[] = [];
  for (let number = shiftNumberAt(rota, from), start = shiftStart(rota, number); start <= to; number++) {
    const [[person = ""], until] = [turnsFrom(rota, number), shiftStart(rota, number + 1)];
    shifts.push({ source: `shift${number}`, person, from: start, until });
    start = until;
  }
  return overrides
    .reduce((stints, override) => [...stints.flatMap((stint) => without(stint, override)), override], shifts)
    .filter((stint) => stint.until > from && stint.from <= to)
    .sort((a, b) => a.from.getTime() - b.from.getTime());
}

function without(stint: Stint, cut: Stint): Stint[] {
  if (cut.until <= stint.from || cut.from >= stint.until) return [stint];
  const ends = [
    { ...stint, until: cut.from },
    { ...stint, from: cut.until },
  ];
  return ends.filter(({ from, until }) => from < until);
}
