import type { z } from "zod";
import type { Reading } from "../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import type { Clock } from "../../../core/util/clock.ts";
import { counted } from "../../analysis/amounts.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { compareOffThread, type TraceSample } from "../../diagnosis/signals/traces/compare.ts";
import { comparingArguments, reported } from "../toolkit/findings.ts";
import { slicedPeriod } from "../toolkit/slices.ts";
import { normalEndOf, nothingSeen, periodSince, seen, survey } from "../toolkit/survey.ts";
import { sampleTraces } from "./sample.ts";
import type { TraceStore } from "./store.ts";

export function traceCompareTool(stores: TraceStore[], clock: Clock): Tool {
  return defineTool({
    name: "trace_compare",
    description:
      "Compare traces with those from before the trouble: whose own time, network time, failures or steps have changed.",
    effect: "read",
    parameters: comparingArguments,
    async run(args, context) {
      const { asked, period, count, lines, reading } = await compareWithNormal(stores, clock, args, context);
      if (count === 0) return nothingSeen(asked, "traces", period);
      const verdict = `${counted(lines.length, "change")} in a sample of ${counted(count, "trace")}.`;
      const isThin = lines.length === 0 && reading.examined?.services.length === 0;
      const caveats = [isThin && "There are too few traces, from before the trouble or from during it, to compare."];
      return seen(asked, [verdict, ...lines], { period, reading, caveats });
    },
  });
}

export async function compareWithNormal(
  stores: TraceStore[],
  clock: Clock,
  { service, since, alert, normal_until }: z.output<typeof comparingArguments>,
  context: ReadContext,
) {
  const lately = periodSince(since, clock);
  const trouble = { ...lately, normalEndMs: normalEndOf(normal_until, lately) };
  const asked = await survey(stores, context, async (store, within) => {
    const sampled = await sampleTraces(store, trouble, service ?? alert?.service, within);
    // What alerted may be a proxy or a machine, which has no traces while the services behind it do.
    const isUntraced = !service && alert?.service && sampled.plain.length === 0;
    return isUntraced ? sampleTraces(store, trouble, undefined, within) : sampled;
  });
  const sample: TraceSample = {
    plain: asked.answers.flatMap(({ plain }) => plain),
    rare: asked.answers.flatMap(({ rare }) => rare),
    failed: asked.answers.flatMap(({ failed }) => failed),
    weights: new Map(asked.answers.flatMap(({ weights }) => [...weights])),
    around: asked.answers.find(({ around }) => around)?.around,
    alert,
    sinceMs: trouble.fromMs,
  };
  const { findings, examined, count, ...graph } = await compareOffThread(sample);
  // With the past so far off, a rise within the last minutes is seldom where the trouble began.
  const told = normal_until ? findings.map((finding) => ({ ...finding, since: undefined })) : findings;
  const { signs, lines } = reported(told, context.redact);
  const reading: Reading = { ...graph, signs };
  if (asked.gaps.length === 0)
    reading.examined = { kinds: ["errors", "latency", "network", "code"], services: examined };
  return { asked, period: slicedPeriod(trouble), sample, count, lines, reading };
}
