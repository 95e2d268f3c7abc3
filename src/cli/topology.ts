import { createRedactor } from "../../core/redact/redact.ts";
import { systemClock } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import { show } from "../../ops/diagnosis/signals/figures.ts";
import { type Topology, topologyOf } from "../../ops/sources/topology.ts";
import { loadSettings } from "../config.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";

export async function run(flags: Flags): Promise<void> {
  const { config, secrets } = await loadSettings(flags.config);
  const context = { signal: new AbortController().signal, redact: createRedactor(secrets).redact };
  const topology = await topologyOf(config, systemClock, context);
  if (topology.sources.some(({ problem }) => problem)) process.exitCode = 1;
  if (flags.json) return console.log(JSON.stringify(topology));
  const parts = [...topology.sources.flatMap(describeSource), describeGraph(topology)];
  console.log(printable(parts.map((lines) => lines.join("\n  ")).join("\n\n")));
}

function describeSource({ id, problem, families, unread }: Topology["sources"][number]): string[][] {
  const recognised = families.map(
    ({ name, shape, by, metrics, series }) => `${name}: ${shape}, by ${by} (${series} series of ${metrics.join(", ")})`,
  );
  const missed = unread.map(
    ({ metric, series, perSecond }) =>
      `${metric} (${series} series${perSecond ? `, ${show.per_second(perSecond)}` : ""})`,
  );
  return [
    [`Could not read from ${id}:`, ...(problem?.split("\n") ?? [])],
    [`Recognised in ${id}:`, ...recognised],
    [`Unread in ${id}, busiest first. To have one read, describe it under [sources.${id}.families]:`, ...missed],
  ].filter((lines) => lines.length > 1);
}

function describeGraph({ edges }: Topology): string[] {
  if (edges.length === 0)
    return [
      "Nothing says which services need which. Add a source with client metrics or traces, or list `dependencies` under [services].",
    ];
  const lines = [
    ...grouped(edges, ({ from, relation }) => `${from} ${relation.replace("in_", "is in ").replace("_", " ")}`),
  ];
  return ["Graph:", ...lines.map(([start, same]) => `${start} ${same.map(({ to }) => to).join(", ")}`)];
}
