import type { Checked, PlannedCall } from "../../core/checks/batches.ts";
import type { Reading, Sign } from "../../core/tools/signs.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { groupBy } from "../../core/util/collections.ts";
import { LEAST_FACTOR } from "../diagnosis/signals/quantity.ts";
import { CLEARLY_WRONG } from "../diagnosis/signals/strength.ts";
import { isBackToNormal, isLasting, levelNow } from "./recovery.ts";

/** The shorter look has the finer steps, so it comes first, as the better witness of whatever it saw begin. */
const LOOKS = [
  {
    days: 1,
    tools: ["check_targets", "check_requests", "check_latency", "check_cpu", "check_saturation", "check_health"],
  },
  { days: 7, tools: ["check_requests", "check_latency"] },
];

/** These read too little to date an old fault, but can hold the present against an hour that they are given. */
const COMPARING = ["log_new_patterns", "trace_compare"];
/** Ten lines of a new error. A log has some stray error on any day that it had not on the day before. */
const NO_STRAY = 0.5;

export const isComparing = ({ tool }: Pick<PlannedCall, "tool">): boolean =>
  COMPARING.some((name) => tool.startsWith(name));

/** A check holds the present against the last hours, so it takes a fault from the night for normal. These look further. */
export function lookBack(now: Date, lastLooked = now): PlannedCall[] {
  const ago = (days: number) => later(now, -days * DAY_MS);
  const normals = lastLooked < ago(1.5) ? [ago(1), lastLooked] : [ago(1)];
  return [
    ...LOOKS.flatMap(({ days, tools }) => tools.map((tool) => ({ tool, args: { since: ago(days).toISOString() } }))),
    ...normals.flatMap((time) => COMPARING.map((tool) => ({ tool, args: { normal_until: time.toISOString() } }))),
  ];
}

/** A second look at one service's known fault is not among them: it tells of the present alone. */
export const isLookBack = ({ args }: PlannedCall): boolean =>
  "since" in args || ("normal_until" in args && !args.service);

type Made = Pick<Checked, "tool" | "args" | "outcome" | "number">;

export const readingOf = ({ outcome }: Pick<Made, "outcome">): Reading =>
  (outcome.status === "ok" && outcome.evidence.reading) || {};

const isSame = (a: Sign, b: Sign) => a.kind === b.kind && a.service === b.service;

/** A look that begins within a fault takes a part of it for normal. */
function seesFurther({ since = "", measured }: Sign, other: Sign): boolean {
  const [normal = 0, othersNormal = 0] = [measured?.normal?.level, other.measured?.normal?.level];
  return since < (other.since ?? "") && LEAST_FACTOR.latency * normal < othersNormal;
}

/** A long look's steps are hours long, so it is slow to see that a fault has ended. */
function hasEnded({ kind, measured }: Sign, present: Reading[]): boolean {
  const now = measured && levelNow(measured, present);
  if (!measured?.normal || now === undefined) return false;
  return isBackToNormal(kind, measured, now) || !isLasting(kind, true, now, measured.normal.level);
}

const lasts = ({ kind, strength, over, measured }: Sign): boolean =>
  !over && isLasting(kind, strength >= CLEARLY_WRONG, measured?.level, measured?.normal?.level);

/**
 * The present signs, the older faults that still last, and those as old as the data, each with its check's number.
 * A day's restarts and its tides of traffic and CPU are no faults.
 */
export function signsWithLasting(present: Made[], lookedBack: Made[]) {
  const found = (checks: Made[], list: "signs" | "chronic") =>
    checks.flatMap((check) => (readingOf(check)[list] ?? []).map((sign) => ({ ...sign, evidence: check.number })));
  const recent = found(present, "signs");
  const older = lookedBack.flatMap((look) => {
    const readings = present.filter(({ args }) => args.source === look.args.source).map(readingOf);
    return found([look], "signs").filter((old) => old.since && lasts(old) && !hasEnded(old, readings));
  });
  const compared = found(lookedBack.filter(isComparing), "signs").filter(
    (old) =>
      lasts(old) &&
      old.strength >= NO_STRAY &&
      !recent.some((sign) => isSame(sign, old) && sign.strength >= old.strength),
  );
  const dated = [...recent.filter(({ since, over }) => since && !over), ...older];
  const lasting = groupBy(dated, ({ kind, service, namespace }) => `${kind} ${service} ${namespace}`)
    .map((same) => same.reduce((best, sign) => (seesFurther(sign, best) ? sign : best)))
    .filter((sign) => older.includes(sign));
  const undated = [...recent, ...compared, ...found(present, "chronic")];
  return [...lasting, ...undated.filter((sign) => !lasting.some((old) => isSame(sign, old)))];
}
