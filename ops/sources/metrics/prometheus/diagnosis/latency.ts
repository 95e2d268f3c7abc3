import type { Flow, Phrase } from "../../../../../core/tools/signs.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { MEASURES, type Note } from "../../../../diagnosis/signals/quantity.ts";
import { allIn } from "../survey/levels.ts";
import { presentFlows } from "../survey/present.ts";
import { tailQuery, timeQueries } from "../survey/request-queries.ts";
import { diagnosticTool, nothingFound, type Scope } from "../survey/scope.ts";
import { callsIn, readStreams } from "../survey/streams.ts";
import { fill } from "../toolkit/labels.ts";
import { highest, report } from "./findings.ts";
import { excessOf, flowsIn, type Judged, judgeStreams } from "./flows.ts";
import { examinedIn, findSymptoms } from "./symptoms.ts";

const LEAST_WAITING_SHARE = 0.1;
const MAX_CALLEES_NAMED = 3;
/** Each takes a query of buckets, which are most of a Prometheus. */
const MOST_TAILS = 6;

export const checkLatency = diagnosticTool(
  "check_latency",
  "Find services that got slower, by instance and label, and how much of their time goes in waiting on each callee.",
  async (scope) => {
    const answers = await readStreams(scope, "seconds");
    const examined = examinedIn(answers);
    if (examined.length === 0) return nothingFound(scope, "request duration metrics");
    const judged = (await Promise.all(answers.map((streams) => judgeStreams(streams, "latency")))).flat();
    const flows = flowsIn(answers, judged, "latency");
    const tailed = judged
      .filter(({ flow }) => !flow.caller)
      .sort((a, b) => excessOf(b.flow) - excessOf(a.flow))
      .slice(0, MOST_TAILS);

    const findings = await findSymptoms(scope, judged, async (one) => [
      tailed.includes(one) && (await tailOf(scope, one)),
      ...(one.flow.caller ? [] : waitsOf(one.flow, flows)),
    ]);
    return report(scope, {
      ...{ trouble: "slower requests", kinds: ["latency"], examined, findings, answers },
      notes: highest(MEASURES.latency, examined),
      present: () => presentFlows(scope, answers, "latency"),
      reading: { calls: callsIn(allIn(answers)), flows },
    });
  },
);

function waitsOf(own: Flow, flows: Flow[]): Phrase[] {
  const spentBy = ({ now, perSecond = 0 }: Flow) => now * perSecond;
  const waits = flows
    .filter(({ caller }) => caller === own.service)
    // Calls made side by side can add up to more than the request took.
    .map((call) => ({ callee: call.service, share: Math.min(1, spentBy(call) / spentBy(own)) }))
    .sort((a, b) => b.share - a.share);
  const long = waits.filter(({ share }) => share >= LEAST_WAITING_SHARE).slice(0, MAX_CALLEES_NAMED);
  if (waits.length > 0 && long.length === 0)
    return [{ en: "hardly any of it in its calls", zh: "耗时基本不在下游调用" }];
  return long.map(({ callee, share }) => ({
    en: `${show.ratio(share)} of it waiting on ${callee}`,
    zh: `其中 ${show.ratio(share)} 在等待 ${callee}`,
  }));
}

async function tailOf({ reader }: Scope, { streams, item, shift }: Judged): Promise<Note> {
  const { family, matchersOf, watch } = streams;
  const query = tailQuery(family);
  if (!query) return undefined;
  const rateSeconds = Math.round(Math.max(watch.smearSeconds, shift.to - shift.from));
  const [tail] = await reader.instant(fill(query, { rateSeconds, match: matchersOf(item, true) }), shift.to);
  const p99 = tail && show.seconds(tail.value / timeQueries(family).unitsPerSecond);
  return p99 ? { en: `p99 ${p99}`, zh: `p99 为 ${p99}` } : undefined;
}
