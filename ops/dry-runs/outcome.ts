import { z } from "zod";
import type { Directory } from "../../core/chat/directory.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Alert } from "../alerts/alert.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import type { Branch } from "../incidents/route-tree.ts";
import { routerFor } from "../incidents/routing.ts";
import type { PagingConfig } from "../paging/config.ts";
import { type Roster, whomItWakes } from "../paging/turns.ts";

const names = z.array(z.string());

export const outcomeSchema = z
  .object({
    deliverTo: names.describe("Empty while it is dropped or held. Otherwise the admins are told in their place"),
    escalations: names,
    dropped: z.boolean(),
    held: z.boolean().describe("Every route that would send it is muted. It pages when that ends"),
    routes: z
      .array(z.object({ id: z.string(), parents: names, deliverTo: names, drops: z.boolean(), muted: z.boolean() }))
      .describe("The routes at which it ends"),
    wakes: z.array(
      z.object({ policy: z.string(), steps: z.array(z.object({ people: names, afterSeconds: z.number() })) }),
    ),
  })
  .meta({ id: "RouteOutcome" });

export type Outcome = z.output<typeof outcomeSchema>;

/** All that decides where an alert goes and whom it wakes. */
export interface Setup<Config = RoutingConfig & PagingConfig> {
  config: Config;
  directory: Directory;
  roster: Roster;
}

/** By the same router as a real alert. Nothing is stored or sent. */
export async function outcomeOf(setup: Setup, source: string, alert: Alert, at: Date): Promise<Outcome> {
  const { config, directory, roster } = setup;
  const routed = routerFor(config, at)(source, alert);
  const { dropped, hold, muted } = routed;
  const isQuiet = dropped || hold !== undefined;
  const paged = isQuiet ? [] : await whomItWakes(config, directory, { ...routed, severity: alert.severity }, roster);
  const shown = (route: Branch) => ({
    id: route.id,
    parents: route.path.slice(0, -1),
    deliverTo: route.deliver_to,
    drops: route.drop !== false,
    muted: muted.includes(route),
  });
  return {
    deliverTo: isQuiet ? [] : routed.targets,
    escalations: isQuiet ? [] : routed.policies,
    dropped,
    held: isQuiet && !dropped,
    routes: routed.routes.map(shown),
    wakes: paged.map(({ policy, steps }) => ({
      policy,
      steps: steps.map(({ people }, step) => ({
        people,
        afterSeconds: steps.slice(0, step).reduce((sum, { waitMs }) => sum + waitMs, 0) / SECOND_MS,
      })),
    })),
  };
}
