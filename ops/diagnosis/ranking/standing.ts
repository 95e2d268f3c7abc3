import { distinctBy, grouped } from "../../../core/util/collections.ts";
import { maxBy } from "../../analysis/stats.ts";
import type { Board } from "./board.ts";
import { isSymptom, merge } from "./clues.ts";
import { byScore, isShared, LIKELY, PROBABLE, SURE, type Weighed } from "./weigh.ts";

export const CONFIDENCES = ["high", "medium", "low"] as const;
export type Confidence = (typeof CONFIDENCES)[number];

/** The least score that bears another clue out. */
const WITNESS = 0.25;
/** A sure cause scores this many times as much as any rival. */
const CLEAR_LEAD = 1.35;

/** Faults, requests and traces are separate witnesses, and each makes its service likelier. The most telling speaks. */
export function combine(suspects: Weighed[]): Weighed[] {
  const witnessOf = (clue: Weighed) => {
    if (clue.explains !== undefined) return `traces ${clue.evidence[0]}`;
    return isSymptom(clue) || clue.kind === "network" ? "requests" : "faults";
  };
  const leads = [...grouped(suspects, ({ service }) => service).values()].flatMap((own) => {
    // Fewer calls are only another view of what traces show.
    const witnesses = distinctBy(own, witnessOf).filter(
      ({ score, kind }, at) => at === 0 || (score >= WITNESS && kind !== "traffic"),
    );
    const best = witnesses[0]?.score ?? 0;
    const doubt = witnesses.slice(1).reduce((left, { score }) => left * (1 - 0.8 * score), 1 - best);
    const lead = maxBy(own, (clue) => clue.score * (isSymptom(clue) ? 0.5 : 1));
    const others = own.filter(
      (clue) => clue !== lead && !isSymptom(clue) && clue.score >= LIKELY && witnessOf(clue) === "faults",
    );
    if (!lead) return [];
    const evidence = [...new Set([lead, ...witnesses].flatMap(({ evidence }) => evidence))];
    // Traces and logs count single requests, and so need less time to be sure.
    const brief = lead.brief && witnesses.every(({ explains }) => explains === undefined);
    return [{ ...lead, score: 1 - doubt, evidence, brief }, ...others];
  });
  return merge(leads.sort(byScore), ({ kind, service, known }) => [kind, service, known?.playbook]);
}

/** How far a verdict can be relied on, and which other causes stand beside it and are no rivals. */
export function standingOf(
  verdict: Weighed | undefined,
  causes: Weighed[],
  board: Board,
): { also: Weighed[]; confidence: Confidence } {
  if (!verdict) return { also: [], confidence: "low" };
  const elsewhere = causes.filter(({ service }) => service !== verdict.service);
  const rivals = merge(elsewhere, ({ service }) => [service]);
  const isApart = ({ service }: Weighed) =>
    !board.graph.needs(service, verdict.service) && !board.graph.needs(verdict.service, service);
  const isSecond = (one: Weighed) =>
    one.explains === undefined
      ? isApart(one) || !isSymptom(one)
      : isApart(one) && one.explains + (verdict.explains ?? 0) <= 1;
  const also = rivals.filter((one) => one.score >= SURE && one.place === "needed" && isSecond(one)).slice(0, 2);
  const rival = rivals.find((one) => !also.includes(one));
  const isPlaced = verdict.place === "needed" || isShared(verdict) || board.service === undefined;
  const isProven = !verdict.over && !verdict.brief && !verdict.harmless;
  const isSure = verdict.score >= Math.max(SURE, (rival?.score ?? 0) * CLEAR_LEAD) && isPlaced && isProven;
  return { also, confidence: isSure ? "high" : verdict.score >= PROBABLE ? "medium" : "low" };
}
