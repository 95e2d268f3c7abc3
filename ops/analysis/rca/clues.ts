import { maxBy, mean, sum } from "../stats.ts";
import { certainty, explainedShare, type Service, SYMPTOMS, type Symptom, strengthOf, strongest } from "./service.ts";
import type { Shift } from "./shift.ts";

/** Something measured on `witness` that points at `suspect`, often the same service. */
export interface Clue {
  suspect: Service;
  witness: Service;
  shift: Shift;
  weight: number;
  /** What ties the measurement to the suspect, or clears it, when that is not plain. */
  remark?: string;
}

/** What a signal is worth when it could as well be a consequence or a neighbour's doing. */
const CIRCUMSTANTIAL = 0.25;

/** Each reads one service's metrics and says whom they point at. */
export const READINGS: ((witness: Service) => Clue[])[] = [symptoms, strain, slowLinks, lostCalls, sideSignals];

function clue(witness: Service, kind: Shift["kind"], suspect: Service, share: number, remark?: string): Clue[] {
  const shift = strongest(witness, kind);
  const weight = share * strengthOf(witness, kind);
  return shift && weight > 0 ? [{ suspect, witness, shift, weight, remark }] : [];
}

/** Blame for slowness and errors moves down the call graph for as long as a callee explains its caller. */
function symptoms(witness: Service): Clue[] {
  const follow = (symptom: Symptom, service: Service, share: number, path: Service[]): Clue[] => {
    const onward = service.callees.filter((callee) => !path.includes(callee));
    const callee = maxBy(onward, (one) => explainedShare(service, one, symptom) * strengthOf(one, symptom));
    const explained = callee ? explainedShare(service, callee, symptom) : 0;
    if (!callee || explained === 0) return clue(witness, symptom, service, share);
    const remark = explained > 0.5 ? `which its calls to ${callee.name} largely explain` : undefined;
    // A little stays, so that the services on the way rank above those that have nothing to do with it.
    const passed = explained * (1 - CIRCUMSTANTIAL / 2);
    return [
      ...clue(witness, symptom, service, share * (1 - passed), remark),
      ...follow(symptom, callee, share * passed, [...path, callee]),
    ];
  };
  const inside = 1 - (1 - CIRCUMSTANTIAL) * lostOnTheWay(witness) * certainty(strengthOf(witness, "waiting"));
  return SYMPTOMS.flatMap((symptom) => follow(symptom, witness, symptom === "latency" ? inside : 1, [witness]));
}

/** A resource under strain is the service's own trouble, but matters less while the service is seen to answer well. */
function strain(witness: Service): Clue[] {
  const watched = SYMPTOMS.some((symptom) => strongest(witness, symptom));
  const hurting = watched ? certainty(sum(SYMPTOMS.map((symptom) => strengthOf(witness, symptom)))) : 1;
  return clue(witness, "resource", witness, (1 + hurting) / 2);
}

/** Time that callers wait and no callee spends is lost on the way, likeliest to the callee whose callers all wait. */
function slowLinks(witness: Service): Clue[] {
  return witness.callees.flatMap((callee) => {
    const agreement = mean(callee.callers.map((caller) => certainty(strengthOf(caller, "waiting"))));
    return clue(witness, "waiting", callee, lostOnTheWay(witness) * agreement, "though no callee is as slow inside");
  });
}

/** The share of a service's waiting that neither a slow callee nor its own lack of resources accounts for. */
function lostOnTheWay(service: Service): number {
  if (service.callees.length === 0) return 0;
  const slowCallees = service.callees.map((callee) => strengthOf(callee, "latency"));
  return 1 - certainty(Math.max(strengthOf(service, "resource"), ...slowCallees));
}

/** Requests that stop arriving were dropped by a caller whose own requests did not stop. */
function lostCalls(witness: Service): Clue[] {
  const lost = (service: Service) => certainty(strengthOf(service, "requests"));
  return witness.callers.flatMap((caller) => {
    const share = Math.max(0, 1 - lost(caller) / lost(witness)) / witness.callers.length;
    return clue(witness, "requests", caller, share, "more than the caller's own traffic did");
  });
}

function sideSignals(witness: Service): Clue[] {
  // A panel of one metric heads its columns with services alone, and then that metric is all there is to go by.
  if (witness.shifts.every(({ kind }) => kind === "other")) return clue(witness, "other", witness, 1);
  return (["host", "requests", "activity", "other"] as const).flatMap((kind) =>
    clue(witness, kind, witness, CIRCUMSTANTIAL),
  );
}
