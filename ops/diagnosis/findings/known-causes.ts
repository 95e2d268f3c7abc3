import type { Checked } from "../../../core/checks/batches.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { sightingsOf } from "../playbooks/conditions.ts";
import { callsOf, type KnownCause, type Standing } from "../playbooks/known-causes.ts";
import type { Clue } from "../ranking/clues.ts";

/** A doubted cause is only ever a weak lead, and one on trial gives way to a fault that was measured clearly. */
const STRENGTH: Record<Standing, number> = { doubted: 0.35, trial: 0.8, proven: 1 };

/** Present only when all of its tests show it, and absent when one clearly does not. Otherwise it is neither. */
export function recognise(known: KnownCause, made: Checked[], alerting = "unknown") {
  const results = known.tests.map((test) =>
    callsOf(test, made).map((call) => ({ number: call.number, seen: sightingsOf(test.shows, call) })),
  );
  const healthy = results.find((calls) => calls.length > 0 && calls.every(({ seen }) => seen?.length === 0));
  if (healthy) return { clues: [], absent: [{ known, evidence: healthy.flatMap(({ number }) => number ?? []) }] };
  if (!results.every((calls) => calls.some(({ seen }) => seen?.length))) return { clues: [], absent: [] };

  const showing = results.flat().filter(({ seen }) => seen?.length);
  const sightings = showing.flatMap(({ seen = [] }) => seen);
  const placed = sightings.some(({ service }) => service) ? sightings.filter(({ service }) => service) : sightings;
  const clues = placed.map(({ service = alerting, line }): Clue => {
    const [what, shown] = [clip(known.says, 80), clip(oneLine(line), 100)];
    const [en, zh] = known.incident ? [`, as in #${known.incident}`, `，与 #${known.incident} 相同`] : ["", ""];
    return {
      ...{ kind: "known_cause", service, known, strength: STRENGTH[known.standing ?? "trial"] },
      says: { en: `${what}${en}: ${shown}`, zh: `${what}${zh}：${shown}` },
      evidence: showing.flatMap(({ number }) => number ?? []),
      // Its arguments come from the alert, so it would not reach any other service.
      remedy: service === alerting ? known.remedy : undefined,
    };
  });
  return { clues, absent: [] };
}
