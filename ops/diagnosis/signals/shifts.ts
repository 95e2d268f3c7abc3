import { maxBy } from "../../analysis/stats.ts";
import { offThread } from "../../analysis/threads.ts";
import { findFall, findShift, type Measured, type Shift, type Watch } from "./shift.ts";

interface Batch {
  all: Measured[];
  watch: Watch;
  /** A fall counts as much as a rise. */
  eitherWay?: boolean;
}

/** @offThread */
export function findShifts({ all, watch, eitherWay }: Batch): (Shift | undefined)[] {
  const finders = eitherWay ? [findShift, findFall] : [findShift];
  return all.map((series) =>
    maxBy(
      finders.map((find) => find(series, watch)),
      (shift) => shift?.certainty ?? -1,
    ),
  );
}

export const findShiftsOffThread = offThread(import.meta.url, findShifts);
