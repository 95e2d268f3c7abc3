import type { Sign } from "../../../../../core/tools/signs.ts";
import { distinctBy } from "../../../../../core/util/collections.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { inCallsFrom, joined, MEASURES } from "../../../../diagnosis/signals/quantity.ts";
import { UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { allIn } from "../survey/levels.ts";
import { everyOneIn, presentFlows, presentOf, streamKey } from "../survey/present.ts";
import { diagnosticTool, nothingFound, type Scope } from "../survey/scope.ts";
import { callsIn, readStreams, type Streams } from "../survey/streams.ts";
import { highest, report } from "./findings.ts";
import { excessOf, flowsIn, isNotable, type Judged, judgeStreams, worstOfEach } from "./flows.ts";
import { examinedIn, findSymptoms } from "./symptoms.ts";

const MAX_CALLS_NAMED = 3;

/** Nobody would call a service healthy that fails this share of its requests, however long it has done so. */
const TOO_MANY = 0.05;

/** The services that fail too often, though they stand out from no past and so have none of the `signs`. */
function chronicFailures(scope: Scope, answers: Streams[], signs: Sign[]): Sign[] {
  const told = new Set(signs.map(({ service }) => service));
  const failing = answers
    .flatMap((streams) =>
      everyOneIn([streams]).map((one) => ({ streams, one, level: presentOf(scope, one, "errors") })),
    )
    .filter(({ one, level }) => level >= TOO_MANY && !told.has(one.service))
    .sort((a, b) => b.level - a.level);
  return distinctBy(failing, ({ one }) => one.service).map(({ streams, one, level }) => ({
    ...{ kind: "errors", service: one.service, namespace: one.namespace, strength: UNUSUAL },
    says: joined([
      { en: `Error rate ${show.ratio(level)}`, zh: `错误率 ${show.ratio(level)}` },
      inCallsFrom(one.caller),
    ]),
    measured: { series: [streamKey("errors", streams, one)], level },
  }));
}

export const checkRequests = diagnosticTool(
  "check_requests",
  "Find HTTP and RPC failures by service, instance, label, caller and callee, and surges or drops in traffic.",
  async (scope) => {
    const answers = await readStreams(scope, "failures");
    if (allIn(answers).length === 0) return nothingFound(scope, "request metrics");
    const [errors = [], traffic = []] = await Promise.all(
      (["errors", "traffic"] as const).map(async (measure) =>
        (await Promise.all(answers.map((streams) => judgeStreams(streams, measure)))).flat(),
      ),
    );

    const failing = worstOfEach(errors.filter((one) => one.flow.caller && !one.shift.over && isNotable(one)))
      .map(({ flow }) => flow)
      .sort((a, b) => excessOf(b) - excessOf(a));
    const failingCalls = ({ flow: own }: Judged) =>
      failing
        .filter(({ caller, service }) => !own.caller && [caller, service].includes(own.service))
        .slice(0, MAX_CALLS_NAMED)
        .map(({ caller, service, now }) => {
          const share = show.ratio(now);
          return caller === own.service
            ? { en: `${share} of its calls to ${service} fail`, zh: `调用 ${service} 有 ${share} 失败` }
            : { en: `${share} of calls from ${caller} fail`, zh: `来自 ${caller} 的调用有 ${share} 失败` };
        });

    // Series that are missing from an answer look like a change in traffic.
    const volumes = scope.reader.isIncomplete ? [] : traffic;
    const findings = await Promise.all([findSymptoms(scope, errors, failingCalls), findSymptoms(scope, volumes)]);
    const examined = examinedIn(answers);
    const swings = worstOfEach(traffic).flatMap(({ flow }) => (flow.certainty > 0 ? flow : []));
    return report(scope, {
      ...{ trouble: "failing requests or unusual traffic", kinds: ["errors", "traffic"], examined, answers },
      findings: findings.flat(),
      notes: highest(MEASURES.errors, examined),
      present: () => [...presentFlows(scope, answers, "errors"), ...presentFlows(scope, answers, "traffic")],
      reading: {
        calls: callsIn(allIn(answers)),
        flows: [...flowsIn(answers, errors, "errors"), ...swings],
        chronic: scope.alerting ? undefined : chronicFailures(scope, answers, findings[0]),
      },
    });
  },
);
