import type { Bounds, Flow, Reading, SignKind } from "../../../core/tools/signs.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { isElsewhere, isInOtherNamespace } from "../../labels/subject.ts";
import type { Edge } from "../topology/graph.ts";
import { resolveName } from "../topology/names.ts";
import { type Clue, merge } from "./clues.ts";
import { likelyConsumers, onConsumer } from "./queues.ts";

const SAME_ROLLOUT_MS = 10 * MINUTE_MS;

/** What alerted. */
export interface Alert {
  service?: string;
  /** RFC 3339. */
  since?: string;
  /** The kinds of trouble that it names. */
  about?: SignKind[];
  bounds?: Bounds;
}

/** All that is known of one incident, with each service under one name. */
export interface Scene extends Alert {
  calls: Edge[];
  runsOn: [service: string, node: string][];
  zones: [node: string, zone: string][];
  flows: (Flow & { evidence: number[] })[];
  /** Strongest first. */
  clues: Clue[];
  seasonal: Clue[];
  examined: NonNullable<Reading["examined"]>[];
}

/** A reading, with the number of its evidence if it has one. */
export type Numbered = Reading & { number?: number };

export function sceneOf(alert: Alert, readings: Numbered[], more: Clue[] = []): Scene {
  const all = <Item>(part: (reading: Reading) => Item[] | undefined) => readings.flatMap((one) => part(one) ?? []);
  const named = namerOf(readings);
  const cited = <Item extends { service: string }>(part: (reading: Reading) => Item[] | undefined) =>
    readings.flatMap(({ number, ...reading }) =>
      (part(reading) ?? []).map((item) => ({
        ...item,
        service: named(item.service),
        evidence: number ? [number] : [],
      })),
    );
  const consumes = all(({ consumes }) => consumes).map(([consumer, queue]): Edge => [queue, named(consumer)]);
  const examined = all(({ examined }) => examined && [{ ...examined, services: examined.services.map(named) }]);
  const running = new Set(examined.flatMap(({ kinds, services }) => (kinds.includes("backlog") ? [] : services)));
  const reported = cited(({ signs }) => signs);
  const seen = withoutEchoes(withinBounds(reported, alert.bounds ?? {}));
  const signs = seen.map((clue) => onConsumer(clue, consumes, running));
  const flows = cited(({ flows }) => flows).map((flow) => ({ ...flow, caller: flow.caller && named(flow.caller) }));
  const calls = all(({ calls }) => calls).map(([caller, callee]): Edge => [named(caller), named(callee)]);
  return {
    ...alert,
    service: alert.service && named(alert.service),
    calls: [...calls, ...consumes, ...likelyConsumers(signs, running)],
    runsOn: all(({ runsOn }) => runsOn).map(([service, node]) => [named(service), node]),
    zones: all(({ zones }) => zones),
    flows,
    // What several tools saw is one clue, but two deploys of a service stay two, and so does what traces add.
    clues: [
      ...merge(
        signs.sort((a, b) => b.strength - a.strength),
        ({ kind, service, since, explains }) => [kind, service, kind === "deploy" && since, explains === undefined],
      ),
      ...more.map((clue) => ({ ...clue, service: named(clue.service) })),
    ],
    seasonal: cited(({ seasonal }) => seasonal),
    examined,
  };
}

/** Sources spell one service differently. The name under which its requests are counted stands. */
function namerOf(readings: Reading[]): (name: string) => string {
  const counted = new Set(
    readings.flatMap(({ flows = [] }) => flows.flatMap((flow) => (flow.caller ? [] : flow.service))),
  );
  const pairs = readings.flatMap(({ aliases = [] }) => aliases);
  const aliases = new Map(
    pairs.flatMap(([alias, service]): [string, string][] => {
      if (!counted.has(alias)) return [[alias, service]];
      return counted.has(service) ? [] : [[service, alias]];
    }),
  );
  return (name) => (counted.has(name) ? name : (aliases.get(name) ?? resolveName(name, (one) => counted.has(one))));
}

/** Leaves out other clusters and environments, and what has a namesake in the alert's own namespace. */
function withinBounds(clues: Clue[], bounds: Bounds): Clue[] {
  const near = new Set(clues.flatMap(({ service, namespace }) => (namespace === bounds.namespace ? service : [])));
  return clues.filter(
    (clue) => !isElsewhere(clue, bounds) && !(isInOtherNamespace(clue, bounds) && near.has(clue.service)),
  );
}

/** A rollout that a tool noticed is the same as one that was announced shortly before. */
function withoutEchoes(clues: Clue[]): Clue[] {
  const changes = clues.filter(({ kind }) => kind === "deploy");
  const isEchoOf = (clue: Clue) => (other: Clue) =>
    other.service === clue.service &&
    other.strength > clue.strength &&
    Math.abs(Date.parse(clue.since ?? "") - Date.parse(other.since ?? "")) < SAME_ROLLOUT_MS;
  return clues.filter((clue) => clue.kind !== "deploy" || !changes.some(isEchoOf(clue)));
}
