import type { Check, Checked } from "../../core/checks/batches.ts";
import { DAY_MS, later } from "../../core/clock.ts";
import { grouped } from "../../core/collections.ts";
import type { Reading, Sign } from "../../core/signs.ts";
import { LEAST_FACTOR } from "../diagnosis/signals/quantity.ts";
import { isBackToNormal, levelNow } from "./recovery.ts";

/** The shorter look has the finer steps, so it comes first, as the better witness of whatever it saw begin. */
const LOOKS = [
  { days: 1, tools: ["check_targets", "check_requests", "check_latency"] },
  { days: 7, tools: ["check_requests", "check_latency"] },
];

/** A check holds the present against the last hours, so it takes a fault from the night for normal. These look further. */
export const lookBack = (now: Date): Check[] =>
  LOOKS.flatMap(({ days, tools }) =>
    tools.map((tool) => ({ tool, args: { since: later(now, -days * DAY_MS).toISOString() } })),
  );

type Made = Pick<Checked, "outcome" | "number">;

export const readingOf = ({ outcome }: Made): Reading => (outcome.status === "ok" && outcome.evidence.reading) || {};

const isSame = (a: Sign, b: Sign) => a.kind === b.kind && a.service === b.service;

/** A look that begins within a fault takes a part of it for normal. */
function seesFurther({ since = "", measured }: Sign, other: Sign): boolean {
  const [normal = 0, othersNormal = 0] = [measured?.normal?.level, other.measured?.normal?.level];
  return since < (other.since ?? "") && LEAST_FACTOR.latency * normal < othersNormal;
}

/** A long look's steps are hours long, so it is slow to see that a fault has ended. */
function hasEnded({ kind, measured }: Sign, present: Reading[]): boolean {
  const now = measured && levelNow(measured, present);
  return now !== undefined && !!measured?.normal && isBackToNormal(kind, measured.level, measured.normal.level, now);
}

/**
 * The present signs, the older faults that still last, and those as old as the data, each with its check's number.
 * A day's restarts and its tides of traffic are no faults.
 */
export function signsWithLasting(present: Made[], lookedBack: Made[]) {
  const found = (checks: Made[], list: "signs" | "chronic") =>
    checks.flatMap((check) => (readingOf(check)[list] ?? []).map((sign) => ({ ...sign, evidence: check.number })));
  const [recent, readings] = [found(present, "signs"), present.map(readingOf)];
  const older = found(lookedBack, "signs").filter(
    (old) => old.since && !old.over && old.kind !== "traffic" && !hasEnded(old, readings),
  );
  const dated = [...recent.filter(({ since, over }) => since && !over), ...older];
  const lasting = [...grouped(dated, ({ kind, service, namespace }) => `${kind} ${service} ${namespace}`).values()]
    .map((same) => same.reduce((best, sign) => (seesFurther(sign, best) ? sign : best)))
    .filter((sign) => older.includes(sign));
  const undated = [...recent, ...found(present, "chronic")];
  return [...lasting, ...undated.filter((sign) => !lasting.some((old) => isSame(sign, old)))];
}
