import type { Flow } from "../../../../../core/tools/signs.ts";
import { groupBy } from "../../../../../core/util/collections.ts";
import { divided, totalOf, valuesWithin } from "../../../../analysis/series.ts";
import { maxBy, mean } from "../../../../analysis/stats.ts";
import { asArrivals } from "../../../../diagnosis/signals/chance.ts";
import { FAILING_SHARE, LEAST_FACTOR } from "../../../../diagnosis/signals/quantity.ts";
import { CONVINCING, type Watch } from "../../../../diagnosis/signals/shift.ts";
import { ENOUGH_REQUESTS } from "../survey/present.ts";
import { type Shifted, shiftsIn } from "../survey/shifts.ts";
import type { Stream, Streams } from "../survey/streams.ts";
import { timeOf } from "../toolkit/reader.ts";

type Measure = Flow["measure"];

/** One stream, judged by one measure. */
export interface Judged extends Shifted<Stream> {
  flow: Flow;
  streams: Streams;
}

const LEAST_FAILURES = 5;
/** For failures of requests that have no past. */
const UNPRECEDENTED = { share: 0.05, certainty: 0.8 };

export const perRequest = ({ amount, requests }: Pick<Stream, "amount" | "requests">) => divided(amount, requests);

export async function judgeStreams(streams: Streams, measure: Measure): Promise<Judged[]> {
  const isOfTraffic = measure === "traffic";
  const of = measure === "errors" ? "failures" : "durations";
  const close = streams.close.filter(({ isJudged }) => isJudged || isOfTraffic);
  const found = await shiftsIn(
    { ...streams, close },
    {
      seriesOf: (stream) =>
        isOfTraffic
          ? asArrivals(stream.requests, streams.watch, stream.caller !== undefined)
          : { ...perRequest(stream), of, perSecond: stream.requests.values },
      // Failures that come every day are still failures.
      mayBeHabit: ({ level, before }) => measure !== "errors" && Math.abs(Math.log(level / before)) > 0.2,
      eitherWay: isOfTraffic,
    },
  );
  return found.map((one) => ({ ...one, streams, flow: flowOf(measure, one, streams.watch) }));
}

function flowOf(measure: Measure, { item, shift, seasonal }: Shifted<Stream>, { smearSeconds }: Watch): Flow {
  const { level, before, from, to, onset } = shift;
  const requests = totalOf(item.requests, Math.min(from, to - 3 * smearSeconds), to);
  const isNewFailure =
    measure === "errors" && Number.isNaN(before) && level >= UNPRECEDENTED.share && level * requests >= LEAST_FAILURES;
  const certainty = isNewFailure ? UNPRECEDENTED.certainty : seasonal ? 0 : shift.certainty;
  const began = isNewFailure ? from : onset;
  return {
    ...{ service: item.service, caller: item.caller, measure, now: level },
    before: Number.isNaN(before) ? undefined : before,
    certainty: Number(certainty.toFixed(2)),
    perSecond: mean(valuesWithin(item.requests, from, to)) || 0,
    thin: requests < ENOUGH_REQUESTS || undefined,
    since: certainty > 0 && began !== undefined ? timeOf(began) : undefined,
  };
}

/** Sure enough and large enough to be told, if only as a habit. */
export function isNotable({ flow, shift }: Judged): boolean {
  const { measure, now, before = 0, thin } = flow;
  if (measure === "errors" && now >= FAILING_SHARE && !thin) return true;
  const hasChanged = now >= LEAST_FACTOR[measure] * before || (measure === "traffic" && now <= before / 2);
  return hasChanged && Math.max(flow.certainty, shift.certainty) >= CONVINCING;
}

export const excessOf = ({ now, before = 0, certainty, perSecond = 0, measure }: Flow): number =>
  certainty * Math.abs(now - before) * (measure === "traffic" ? 1 : perSecond);

/** Several families may count the same requests, or different ones. The one with the most harm speaks for them all. */
export function worstOfEach<One extends { flow: Flow }>(all: One[]): One[] {
  const worth = ({ flow }: One) => excessOf(flow) + 1e-12 * (flow.perSecond ?? 0);
  return groupBy(all, ({ flow }) => `${flow.service}\n${flow.caller}`).flatMap((same) => maxBy(same, worth) ?? []);
}

/** What was read closely, and of the rest what lies next to that, which shows where trouble stops. */
export function flowsIn(all: Streams[], judged: Judged[], measure: Exclude<Measure, "traffic">): Flow[] {
  const near = new Set(judged.flatMap(({ flow }) => (flow.certainty > 0 ? [flow.service, flow.caller] : [])));
  const glanced = all
    .flatMap(({ calm }) => calm)
    .filter(({ service, caller, isJudged }) => isJudged && (near.has(service) || (caller && near.has(caller))))
    .flatMap((stream) => {
      const [before = Number.NaN, now = Number.NaN] = perRequest(stream).values;
      const { service, caller, requests } = stream;
      const flow = { service, caller, measure, before, now, certainty: 0, perSecond: requests.values[1] };
      return Number.isNaN(before + now) ? [] : [{ flow }];
    });
  return worstOfEach([...judged, ...glanced]).map(({ flow }) => flow);
}
