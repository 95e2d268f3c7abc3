import { z } from "zod";
import { mapGently } from "../../core/util/collections.ts";
import { labelsOf } from "../alerts/alert.ts";
import { LOOKBACK_DAYS } from "../silences/coverage.ts";
import { type Outcome, outcomeOf, outcomeSchema, type Setup } from "./outcome.ts";
import type { Recent } from "./recent.ts";

const CHANGES_SHOWN = 100;
const EXAMPLES = 5;

const DIFFERENCES = ["dropped", "undropped", "held", "unheld", "elsewhere", "wakesOthers"] as const;

const changeSchema = z.object({
  differences: z.array(z.enum(DIFFERENCES)),
  before: outcomeSchema,
  after: outcomeSchema,
  alerts: z.int(),
  examples: z.array(z.object({ source: z.string(), labels: z.record(z.string(), z.string()), at: z.date() })),
});

export const trialSchema = z.object({
  alerts: z.int().describe("How many were tried"),
  days: z.int().describe("How far back they go"),
  changed: z.int().describe("How many of them would fare differently"),
  changes: z.array(changeSchema).describe(`Alerts that change alike. Drops first, and at most ${CHANGES_SHOWN}`),
});

export type Trial = z.output<typeof trialSchema>;
type Change = Trial["changes"][number];

function differencesOf(before: Outcome, after: Outcome): Change["differences"] {
  if (before.dropped !== after.dropped) return [after.dropped ? "dropped" : "undropped"];
  if (before.held !== after.held) return [after.held ? "held" : "unheld"];
  const differIn = (part: (outcome: Outcome) => string[]) =>
    part(before).toSorted().join("\n") !== part(after).toSorted().join("\n");
  return [
    ...(differIn(({ deliverTo }) => deliverTo) ? (["elsewhere"] as const) : []),
    ...(differIn(({ wakes }) => wakes.map((one) => JSON.stringify(one))) ? (["wakesOthers"] as const) : []),
  ];
}

/** Time intervals are read at each alert's own time, and rotas as they are now. */
export async function compareOn(recent: Recent[], present: Setup, changed: Setup): Promise<Trial> {
  const alike = new Map<string, Change>();
  await mapGently(recent, async ({ source, alert, at }) => {
    const [before, after] = [await outcomeOf(present, source, alert, at), await outcomeOf(changed, source, alert, at)];
    const differences = differencesOf(before, after);
    if (differences.length === 0) return;
    const key = JSON.stringify([before, after]);
    const change = alike.get(key) ?? { differences, before, after, alerts: 0, examples: [] };
    alike.set(key, change);
    if (change.alerts++ < EXAMPLES) change.examples.push({ source, labels: labelsOf(alert), at });
  });
  const isDrop = ({ after }: Change) => Number(after.dropped);
  const changes = [...alike.values()].sort((a, b) => isDrop(b) - isDrop(a) || b.alerts - a.alerts);
  return {
    alerts: recent.length,
    days: LOOKBACK_DAYS,
    changed: changes.reduce((sum, { alerts }) => sum + alerts, 0),
    changes: changes.slice(0, CHANGES_SHOWN),
  };
}
