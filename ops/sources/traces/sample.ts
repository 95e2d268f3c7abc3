import { withTimeout } from "../../../core/util/abort.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import { grouped } from "../../../core/util/collections.ts";
import type { ReadContext } from "../../clients/settings.ts";
import type { TraceSample } from "../../diagnosis/signals/traces/compare.ts";
import type { PackedTrace } from "../../diagnosis/signals/traces/trace.ts";
import { fewAtATime } from "../toolkit/remote.ts";
import { COARSE, FINE, slicesOf, type Trouble } from "../toolkit/slices.ts";
import { type Answer, type Period, SourceFailure } from "../toolkit/survey.ts";
import type { TracePage, TraceQuery, TraceStore } from "./store.ts";

const TRACES_A_SLICE = 50;
const FEW_TRACES = 10;
/** A service that is in fewer of the traces than this gets a sample of its own. */
const RARE_BELOW = 60;
const MOST_RARE_SERVICES = 6;
const RARE_WITHIN_MS = 3 * SECOND_MS;

export type Sampled = Answer & Pick<TraceSample, "plain" | "rare" | "failed" | "weights" | "around">;

/** Traces from the hour before the trouble and from during it, that go through the service `around`. */
export async function sampleTraces(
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
