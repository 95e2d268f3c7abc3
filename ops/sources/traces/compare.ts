import type { z } from "zod";
import type { Reading } from "../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { withTimeout } from "../../../core/util/abort.ts";
import { type Clock, SECOND_MS } from "../../../core/util/clock.ts";
import { grouped } from "../../../core/util/collections.ts";
import { counted } from "../../analysis/amounts.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { compareOffThread, type TraceSample } from "../../diagnosis/signals/traces/compare.ts";
import type { PackedTrace } from "../../diagnosis/signals/traces/trace.ts";
import { comparingArguments, reported } from "../toolkit/findings.ts";
import { fewAtATime } from "../toolkit/remote.ts";
import { COARSE, FINE, slicedPeriod, slicesOf, type Trouble } from "../toolkit/slices.ts";
import {
  type Answer,
  normalEndOf,
  nothingSeen,
  type Period,
  periodSince,
  SourceFailure,
  seen,
  survey,
} from "../toolkit/survey.ts";
import type { TracePage, TraceQuery, TraceStore } from "./store.ts";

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

const TRACES_A_SLICE = 50;
const FEW_TRACES = 10;
/** A service that is in fewer of the traces than this gets a sample of its own. */
const RARE_BELOW = 60;
const MOST_RARE_SERVICES = 6;
const RARE_WITHIN_MS = 3 * SECOND_MS;

type Sampled = Answer & Pick<TraceSample, "plain" | "rare" | "failed" | "weights" | "around">;

/** Traces from the hour before the trouble and from during it, that go through the service `around`. */
async function sampleTraces(
  store: TraceStore,
  trouble: Trouble,
  around: string | undefined,
  context: ReadContext,
): Promise<Sampled> {
  // With no service to search around, each slice costs a request for every service.
  const slices = await fewAtATime(slicesOf(trouble, around ? FINE : COARSE), async (period) => {
    const [plain, failed] = await Promise.all([
      findFitting(store, { ...period, service: around, limit: TRACES_A_SLICE }, context),
      findFitting(store, { ...period, service: around, limit: 2 * FEW_TRACES, failed: true }, context),
    ]);
    return { period, plain, failed };
  });
  const plain = slices.flatMap((slice) => slice.plain.traces);
  const crowded = slices.filter((slice) => slice.plain.cut).map(({ period }) => period);
  const rare = around ? await sampleRare(store, plain, crowded, context) : [];

  const hasFailed = ({ failedIn }: PackedTrace) => (around ? failedIn.includes(around) : failedIn.length > 0);
  // Some versions of Jaeger ignore the filter.
  const filtered = slices.filter(({ failed }) => failed.traces.every(hasFailed));
  const weights = filtered.flatMap(({ period, plain, failed }) => {
    const weight = coveredMs(failed, period) / coveredMs(plain, period);
    return plain.traces.filter((trace) => !hasFailed(trace)).map(({ id }) => [id, weight] as const);
  });
  return {
    around,
    plain,
    rare,
    failed: filtered.flatMap(({ failed }) => failed.traces),
    weights: new Map(weights),
    query: [slices[0]?.plain.query, slices[0]?.failed.query].join("\n"),
    gaps: slices.flatMap(({ plain, failed }) => [...plain.gaps, ...failed.gaps]),
  };
}

/** How much of its period a page stands for. */
const coveredMs = ({ traces, cut }: TracePage, { fromMs, toMs }: Period) =>
  Math.max(1, toMs - (cut ? traces.reduce((oldest, { startMs }) => Math.min(oldest, startMs), toMs) : fromMs));

/** Where traces are so large that the reply is refused, fewer are asked for. */
async function findFitting(store: TraceStore, query: TraceQuery, context: ReadContext): Promise<TracePage> {
  try {
    return await store.find(query, context);
  } catch (error) {
    if (!(error instanceof SourceFailure && error.fault === "request")) throw error;
    return store.find({ ...query, limit: FEW_TRACES / 2 }, context);
  }
}

/** More traces of the services that few requests reach. The sample stands without them, so a failure is let pass. */
async function sampleRare(store: TraceStore, seen: PackedTrace[], periods: Period[], context: ReadContext) {
  const visits = seen.flatMap(({ id, places }) => places.map(({ service }) => ({ id, service })));
  const rare = [...grouped(visits, ({ service }) => service)]
    .map(([service, own]) => ({ service, ids: own.map(({ id }) => id) }))
    .filter(({ ids }) => ids.length < RARE_BELOW)
    .sort((a, b) => a.ids.length - b.ids.length);
  // A service that is in every trace of a rarer one comes along with it.
  const services = rare
    .filter(({ ids }, at) => !rare.slice(0, at).some((rarer) => rarer.ids.every((id) => ids.includes(id))))
    .slice(-MOST_RARE_SERVICES);
  const queries = services.flatMap(({ service }) =>
    periods.map((period) => ({ ...period, service, limit: FEW_TRACES })),
  );
  const pages = await withTimeout(RARE_WITHIN_MS, context.signal, (signal) =>
    fewAtATime(queries, (query) => store.find(query, { ...context, signal }).catch(() => undefined)),
  );
  return queries.flatMap(
    ({ service }, at) => pages[at]?.traces.map((trace) => ({ ...trace, soughtFor: service })) ?? [],
  );
}
