import type { Check, Checked } from "../../../core/checks/batches.ts";
import { DAY_MS, later } from "../../../core/clock.ts";
import { collect } from "../coverage.ts";
import type { Seen } from "./signs.ts";

/** A check holds the present against the last hours, so it takes a fault from the night for normal. These look further. */
export const lookBack = (now: Date): Check[] =>
  ["check_targets", "check_requests", "check_latency"].map((tool) => ({
    tool,
    args: { since: later(now, -DAY_MS).toISOString() },
  }));

const isLookBack = ({ args }: Checked) => "since" in args;
const isSame = (a: Seen, b: Seen) => a.kind === b.kind && a.service === b.service;

/** The present signs, and the older faults that still last. A day's restarts and its tides of traffic are no faults. */
export function signsWithLasting(checks: Checked[]): Seen[] {
  const signsOf = (some: Checked[]) => collect(some, ({ signs }) => signs);
  const recent = signsOf(checks.filter((check) => !isLookBack(check)));
  const lasting = signsOf(checks.filter(isLookBack))
    .filter(({ kind, since, over }) => since && !over && kind !== "traffic")
    // The shorter look has the finer steps, so it is the better witness of whatever it saw begin.
    .filter((old) => !recent.some((sign) => sign.since && isSame(sign, old)));
  return [...lasting, ...recent.filter((sign) => !lasting.some((old) => isSame(sign, old)))];
}
