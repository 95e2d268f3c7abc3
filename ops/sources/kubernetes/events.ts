import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { groupBy } from "../../../core/util/collections.ts";
import { sum } from "../../analysis/stats.ts";
import { belongsTo, boundsFrom, withoutGeneratedEnding, workloadOf } from "./names.ts";
import { EVENTS, type Event, lastSeenMs, PODS } from "./objects.ts";
import { quote, report, type Survey, showTime } from "./survey.ts";

export async function checkEvents(survey: Survey): Promise<ToolOutcome> {
  const { cluster, service, fromMs } = survey;
  const [events, pods] = await Promise.all([cluster.list(EVENTS, "type=Warning"), cluster.list(PODS)]);
  const owners = new Map(pods.map((pod) => [`${pod.metadata.namespace}/${pod.metadata.name}`, workloadOf(pod)]));
  const wanted = new Set([service, ...pods.filter((pod) => belongsTo(pod, service)).map(workloadOf)]);

  function subjectOf({ metadata, involvedObject: { kind, name = "" } }: Event): string {
    if (kind !== "Pod" && kind !== "ReplicaSet") return name;
    // An event outlives its pod.
    return owners.get(`${metadata.namespace}/${name}`) ?? withoutGeneratedEnding(name);
  }
  const titleOf = (event: Event) =>
    `${event.reason} on ${event.involvedObject.kind} ${event.metadata.namespace}/${subjectOf(event)}`;

  const known = pods.map((pod) => ({ namespace: pod.metadata.namespace, name: workloadOf(pod) }));
  const isInBounds = boundsFrom(known, survey);
  const recent = events
    .filter((event) => isInBounds(subjectOf(event), event.metadata.namespace))
    .filter((event) => lastSeenMs(event) >= fromMs && (!service || wanted.has(subjectOf(event))))
    .sort((a, b) => lastSeenMs(b) - lastSeenMs(a));
  const groups = groupBy(recent, titleOf)
    .map((alike) => ({ latest: alike[0], times: sum(alike.map(({ series, count }) => series?.count || count || 1)) }))
    .sort((a, b) => b.times - a.times);
  const period = `${service ? `for ${service} ` : ""}since ${showTime(fromMs)}`;
  return report(survey, {
    verdict: groups.length
      ? `Kinds of warning ${period}: ${groups.length}`
      : `No warnings ${period}; a cluster keeps events for an hour by default`,
    lines: groups.map(
      ({ latest, times }) =>
        `- ${titleOf(latest)}, ${times}× in all, last at ${showTime(lastSeenMs(latest))}: ${quote(latest.message)}`,
    ),
  });
}
