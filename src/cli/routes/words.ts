import { formatDuration, SECOND_MS } from "../../../core/util/clock.ts";
import type { Outcome } from "../../../ops/dry-runs/outcome.ts";

export function placesOf({ dropped, held, deliverTo }: Outcome): string {
  if (dropped) return "nowhere: it is dropped";
  if (held) return "nowhere yet: it pages when the mute ends, if it still fires";
  return deliverTo.join(", ") || "the admins, since it has no target";
}

export const routesOf = ({ routes }: Outcome): string[] =>
  routes.map(({ id, parents, deliverTo, drops, muted }) => {
    const does = [drops && "drops", deliverTo.length > 0 && `to ${deliverTo.join(", ")}`, muted && "muted"].filter(
      Boolean,
    );
    return [...parents, id].join(" > ") + (does.length > 0 ? ` (${does.join("; ")})` : "");
  });

/** A line for each policy. */
export const wakesOf = ({ wakes }: Outcome): string[] =>
  wakes.map(({ policy, steps }) => {
    const turns = steps.map(({ people, afterSeconds }) => {
      const when = afterSeconds > 0 ? `after ${formatDuration(afterSeconds * SECOND_MS)}` : "at once";
      return `${people.join(" and ")} ${when}`;
    });
    return `${policy}: ${turns.join(", ") || "nobody"}`;
  });
