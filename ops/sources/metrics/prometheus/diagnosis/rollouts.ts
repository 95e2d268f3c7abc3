import type { Sign } from "../../../../../core/tools/signs.ts";
import { distinctBy, grouped } from "../../../../../core/util/collections.ts";
import { counted } from "../../../../analysis/amounts.ts";
import { pointsOf } from "../../../../analysis/series.ts";
import { shortList } from "../../../toolkit/listing.ts";
import { placeOf } from "../survey/levels.ts";
import { diagnosticTool, type Scope } from "../survey/scope.ts";
import { BY_INSTANCE, type Labels } from "../toolkit/labels.ts";
import { timeOf } from "../toolkit/reader.ts";

/** Less than that of a change that somebody announced, which says more. */
const INFERRED = 0.5;

const replicaSetOf = (labels: Labels) => /^(.+-\w{6,10})-\w{5}$/.exec(labels.exported_pod ?? labels.pod ?? "")?.[1];

/** Series that tell a service's releases apart, the most telling first. */
const MARKS = [
  { selector: "kube_pod_container_info", what: "image", of: ({ image }: Labels) => image?.replace(/.*\//, "") },
  {
    selector: '{__name__=~".+_build_info|target_info"}',
    what: "version",
    of: (labels: Labels) => labels.version ?? labels.service_version,
  },
  { selector: "kube_pod_info", what: "ReplicaSet", of: replicaSetOf },
  { selector: "up", what: "ReplicaSet", of: replicaSetOf },
];

export const checkRollouts = diagnosticTool(
  "check_rollouts",
  "Find services that began to run another image, version or ReplicaSet, whether or not anyone announced it.",
  async (scope) => {
    const found = await Promise.all(MARKS.map((mark) => rolloutsBy(mark, scope)));
    const findings = distinctBy(found.flat(), ({ service }) => service);
    if (findings.length === 0)
      return scope.reader.empty(`new images, versions or ReplicaSets${scope.service ? ` of ${scope.service}` : ""}`);
    const lines = findings.map(({ service, says, since }) => `- ${service}: ${says.en}, at ${since}`);
    const { listed, partial } = shortList(lines);
    const head = `${counted(findings.length, "rollout")} seen in metrics since ${timeOf(Math.floor(scope.window.normalUntil))}`;
    return scope.reader.ok([`${head}:`, ...listed], {
      range: scope.window,
      reading: { signs: shortList(findings).listed },
      gaps: [partial],
    });
  },
);

async function rolloutsBy({ selector, what, of }: (typeof MARKS)[number], scope: Scope): Promise<Sign[]> {
  const { reader, window } = scope;
  const age = window.step * Math.ceil((window.to - window.normalUntil) / window.step);
  const grouping = (series: string) => `group(${series}) by (${BY_INSTANCE}, image, version, service_version)`;
  const marksIn = <Row extends { labels: Labels }>(rows: Row[]) =>
    rows.flatMap((row) => {
      const [place, mark] = [placeOf(scope, row.labels), of(row.labels)];
      return place && mark && (!scope.service || place.service === scope.service) ? [{ row, place, mark }] : [];
    });
  const [present, older] = [grouping(selector), grouping(`${selector} offset ${age}s`)];
  if (marksIn(await reader.instant(`${present} unless ${older}`)).length === 0) return [];

  const [then, born] = await Promise.all([
    reader.aside().instant(older),
    reader.range(`${present} unless ${grouping(`${selector} offset ${age + window.step}s`)}`, {
      ...window,
      from: window.to - age,
    }),
  ]);
  const earlier = grouped(marksIn(then), ({ place }) => place.service);
  return marksIn(born)
    .filter(({ place, mark }) => earlier.get(place.service)?.every((one) => one.mark !== mark))
    .map(({ row, ...one }) => ({ ...one, seenAt: pointsOf(row)[0]?.time ?? window.to }))
    .sort((a, b) => a.seenAt - b.seenAt)
    .map(({ place: { service, namespace }, mark, seenAt }) => {
      const says = reader.redact({ en: `rolled out ${what} ${mark}`, zh: `发布了新的 ${what} ${mark}` });
      // It began at some time in the step before it was first seen.
      return { kind: "deploy", service, namespace, strength: INFERRED, since: timeOf(seenAt - window.step), says };
    });
}
