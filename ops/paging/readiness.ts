import { z } from "zod";
import type { Directory } from "../../core/chat/directory.ts";
import { hasRole } from "../../core/chat/roles.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import type { Stoppage } from "../../core/outbox/reach.ts";
import { peopleOf } from "../oncall/definition.ts";
import { type Reach, rungsFor } from "./climb.ts";
import { type PagingConfig, stepsOf } from "./config.ts";
import { LADDER_WAYS, wakes } from "./ladder.ts";
import { ladderOf } from "./rules.ts";

/** Everybody whom a rota or a policy may page. */
export function peopleOnCall({ rotas, escalations }: PagingConfig, { people, teams }: Directory): string[] {
  const targets = Object.values(escalations).flatMap((policy) => stepsOf(policy).flatMap(({ notify }) => notify));
  const named = targets.flatMap((target) => {
    const [kind, name = ""] = splitAtColon(target) ?? [];
    return kind === "person" ? name : (kind === "team" && teams.get(name)?.members) || [];
  });
  return [...new Set([...Object.values(rotas).flatMap(peopleOf), ...named])].filter((name) => people.has(name));
}

export const readinessSchema = z
  .object({
    person: z.string(),
    ways: z.array(z.enum(LADDER_WAYS)).describe("Those that a critical page would take, in order"),
    canBeWoken: z.boolean().describe("One of them is a push, an SMS or a call"),
    canAcknowledge: z.boolean(),
    refused: z.array(z.string()).describe("Left out of `ways`, as the service refused the latest for everybody"),
  })
  .meta({ id: "Readiness" });

export type Readiness = z.output<typeof readinessSchema>;

export function readinessOf(
  config: PagingConfig,
  directory: Directory,
  person: string,
  reaches: Reach[],
  stoppages: Stoppage[] = [],
): Readiness {
  const stoppageOf = (to: Reach) => stoppages.find(({ channel, way }) => channel === to.channel && way === to.way);
  const isWorking = (to: Reach) =>
    !directory.disabledChannels.includes(to.channel) &&
    !directory.notifiers.get(to.channel)?.disabled &&
    !stoppageOf(to);
  const rungs = rungsFor(ladderOf(config, person, "critical"), reaches);
  const ways = rungs.map(({ way }) => way).filter((way) => reaches.some((to) => to.way === way && isWorking(to)));
  return {
    person,
    ways,
    canBeWoken: ways.some(wakes),
    canAcknowledge: hasRole(directory.people.get(person)?.role ?? "none", "operator"),
    refused: reaches
      .flatMap((to) => stoppageOf(to) ?? [])
      .map(({ channel, way, why }) => `${way} on ${channel}: ${why}`),
  };
}
