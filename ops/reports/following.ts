import type { Checked, PlannedCall } from "../../core/checks/batches.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { distinctBy, grouped } from "../../core/util/collections.ts";
import type { Translate } from "../../core/util/language.ts";
import { describeChange } from "../diagnosis/signals/quantity.ts";
import { isComparing, readingOf } from "../inspection/lasting.ts";
import { isBackToNormal, isLasting, levelNow, shareLeft } from "../inspection/recovery.ts";
import { periodSince } from "../sources/toolkit/survey.ts";
import { isWhole } from "./coverage.ts";
import { byTone, type Fault, type Followed, type Material, type Outcome, TONES } from "./sheet.ts";
import { notSeenNow, said, sinceWhen } from "./words.ts";

/** What was taken out of service must not haunt a report for ever. */
const UNSEEN_FOR_MS = 7 * DAY_MS;
/** Without a second look, what goes on is normal to these by the next day, so their silence clears nothing. */
const FORGETFUL = /^(log_|trace_)/;
/** A fault with less than this share of it left is better. */
const EASED = 0.25;
/** A disk that is this much emptier has been cleared out. */
const EMPTIED = 0.05;

interface Fate {
  /** Absent once it is followed no further. */
  fault?: Followed;
  outcome?: Outcome;
}

const identityOf = ({ tool, key, measured }: Followed) => `${tool} ${key} ${measured?.series[0] ?? ""}`;
const isSame = (old: Followed, fault: Followed) =>
  identityOf(old) === identityOf(fault) && (old.source ?? fault.source) === fault.source;

/** Each fault of logs or traces is looked for again, against the hour in which there was none of it. */
export const secondLooks = (followed: Followed[] = []): PlannedCall[] =>
  distinctBy(
    followed.flatMap(({ tool, service, normalUntil }) =>
      normalUntil ? { tool, args: { service, normal_until: normalUntil } } : [],
    ),
    (check) => JSON.stringify(check),
  );

const canJudge = ({ tool, args }: PlannedCall, old: Followed) =>
  tool === old.tool &&
  (old.source ?? args.source) === args.source &&
  (!old.normalUntil || (args.normal_until === old.normalUntil && args.service === old.service));

/**
 * The faults that checks found now, and those of the last report that no check has shown to be over.
 * `witnesses` are the checks that measure the present.
 */
export function follow(found: Fault[], material: Material, t: Translate, witnesses = material.checks) {
  const every = byTone(found).flatMap((fault) => withItsCheck(fault, material));
  // Each look at a service's logs or traces may tell of the same fault.
  const all = every.filter((fault) => !fault.normalUntil || fault === every.find((other) => isSame(other, fault)));
  // A look back also finds faults whose series have since stopped.
  const isPresent = ({ measured, evidence }: Followed) =>
    !measured ||
    witnesses.some(({ number }) => number === evidence) ||
    levelNow(measured, witnesses.map(readingOf)) !== undefined;
  const present = all.filter(isPresent);
  const known = material.last?.(t)?.followed ?? [];
  const earlier = [...known, ...all.filter((fault) => !isPresent(fault) && !known.some((old) => isSame(old, fault)))];
  const twins = new Set<Followed>();
  const fates = earlier.map(({ evidence: _, ...old }) => {
    const twin = present.find((fault) => !twins.has(fault) && isSame(old, fault));
    if (twin) twins.add(twin);
    // The longer looks come last, and speak only for a service with too few requests of late.
    const own = material.checks.filter((check) => canJudge(check, old));
    return { key: old.key, ...(twin ? foundAgain(old, twin, own, material, t) : notFound(old, own, material, t)) };
  });
  const followed = [...present.filter((fault) => !twins.has(fault)), ...fates.flatMap(({ fault }) => fault ?? [])];
  const outcomes = [...grouped(fates, ({ key }) => key)].flatMap(([key, same]): [string, Outcome][] => {
    const some = (outcome: Outcome) => same.some((fate) => fate.outcome === outcome);
    if (some("unseen")) return [[key, "unseen"]];
    return some("recovered") && same.every(({ fault, outcome }) => fault || outcome) ? [[key, "recovered"]] : [];
  });
  return { followed, outcomes: Object.fromEntries(outcomes), faults: followed.map((fault) => shown(fault, t)) };
}

function withItsCheck(fault: Fault, { checks, now }: Material): Followed[] {
  const check = checks.find(({ number }) => number === fault.evidence);
  if (!check) return [];
  const { tool, args } = check;
  const isExamined = readingOf(check).examined?.services.includes(fault.service ?? "") ?? false;
  const [source, since, given] = [args.source, args.since, args.normal_until].map((arg) => arg?.toString());
  if (isComparing(check) && isLasting(fault.kind, true)) {
    const normalUntil = given ?? new Date(periodSince(since, { now: () => now }).fromMs).toISOString();
    return [{ ...fault, tool, source, normalUntil, isVouchedFor: true }];
  }
  // A deploy is an event, of which there is nothing to recover.
  return [{ ...fault, tool, source, isVouchedFor: isExamined && fault.kind !== "deploy" && !FORGETFUL.test(tool) }];
}

const shown = (fault: Followed, t: Translate): Fault =>
  fault.unseenSince
    ? {
        ...{ ...fault, tone: "unknown", value: notSeenNow(t), share: undefined },
        detail: t("Was: ", "此前：") + [fault.value, fault.detail].filter(Boolean).join(" · "),
      }
    : fault;

/** A check makes less of a fault as it grows old, which is no improvement. */
function foundAgain(old: Followed, found: Followed, own: Checked[], material: Material, t: Translate): Fate {
  const dated = { ...found, since: old.since, detail: found.detail + sinceWhen(old.since, material.timeZone, t) };
  const fault = { ...(old.since && !found.since ? dated : found), normalUntil: old.normalUntil ?? found.normalUntil };
  const [was, is] = [old.measured, fault.measured];
  if (!was || !is) return { fault };
  const now = levelNow(was, own.map(readingOf));
  const isMilder = TONES.indexOf(fault.tone) > TONES.indexOf(old.tone);
  if (was.normal && !isBackToNormal(old.kind, was, now ?? is.level)) {
    const standing = stillThere(old, now ?? is.level, material, t);
    const tone = isMilder ? (standing.fault?.tone ?? old.tone) : fault.tone;
    const level = shareLeft(was.level, was.normal.level, is.level) > 1 ? is.level : was.level;
    const kept = { ...standing.fault, tone, evidence: fault.evidence, measured: { ...was, level } };
    return { fault: { ...fault, ...kept }, outcome: standing.outcome };
  }
  if (!isMilder) return { fault };
  const hasEased = now !== undefined && (was.normal || is.level < was.level - Math.abs(was.level) / 100);
  return hasEased ? { fault, outcome: "recovered" } : { fault: { ...fault, tone: old.tone, measured: was } };
}

function notFound(old: Followed, own: Checked[], material: Material, t: Translate): Fate {
  const { measured, service = "", kind } = old;
  const readings = own.map(readingOf);
  if (readings.some(({ unlisted }) => unlisted?.includes(service)))
    return { fault: { ...old, unseenSince: undefined } };
  const hasAnswered = own.every(isWhole);

  const now = measured && levelNow(measured, readings);
  if (measured && now !== undefined && hasAnswered) {
    if (!measured.normal || isBackToNormal(kind, measured, now)) return { outcome: "recovered" };
    return isLasting(kind, old.tone === "critical", now, measured.normal.level)
      ? stillThere({ ...old, evidence: own[0]?.number }, now, material, t)
      : {};
  }
  if (hasAnswered && own.length > 0) {
    if (hasEmptied(old, material.checks)) return { outcome: "recovered" };
    if (!measured && !old.isVouchedFor) return {};
    if (!measured && readings.some(({ examined }) => examined?.services.includes(service)))
      return { outcome: "recovered" };
    // Machines are retired every day. That one has left is told once, unless it was down or short of something.
    if (!measured && kind === "node") return {};
    // A log that holds only errors is as silent as it was before.
    if (old.kind === "logs" && own.every(({ outcome }) => outcome.status === "empty")) return {};
  }
  const unseenSince = old.unseenSince ?? material.now.toISOString();
  if (hasAnswered && later(new Date(unseenSince), UNSEEN_FOR_MS) <= material.now) return {};
  return { fault: { ...old, unseenSince }, outcome: "unseen" };
}

/** A forecast covers only the fullest, so what has been cleared out may have left it. */
function hasEmptied({ measured, share, source }: Followed, checks: Checked[]): boolean {
  const readings = checks.filter(({ args }) => args.source === source).map(readingOf);
  const now = measured && levelNow(measured, readings);
  return share !== undefined && now !== undefined && now <= share - EMPTIED;
}

function stillThere(old: Followed, now: number, { timeZone }: Material, t: Translate): Fate {
  const { measured, kind = "errors", since } = old;
  if (!measured?.normal) return { fault: old };
  const { level: normal, title, unit } = measured.normal;
  const hasEased = shareLeft(measured.level, normal, now) < EASED;
  const detail = said(describeChange({ kind, title, unit }, now, normal), t) + sinceWhen(since, timeZone, t);
  return {
    fault: { ...old, detail, unseenSince: undefined, tone: hasEased ? "warning" : old.tone },
    outcome: hasEased ? "recovered" : undefined,
  };
}
