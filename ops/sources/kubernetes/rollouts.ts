import type { Sign } from "../../../core/tools/signs.ts";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { grouped } from "../../../core/util/collections.ts";
import { serviceOfWorkload, withoutNamesakes } from "./names.ts";
import { type Workload, workloads } from "./objects.ts";
import { changesBetween, imagesOf, type Revision, revisionsOf, showCause } from "./revisions.ts";
import { nothing, phrase, quote, report, type Survey, showTime } from "./survey.ts";

/** A bad release takes a while to roll out and to trip an alert. */
const LEAD_MS = 30 * MINUTE_MS;
const REVISIONS_SHOWN = 10;

/** The name of the rollback tool and the arguments that pick the source, where writes are allowed. */
export type RollbackCall = Sign["remedy"];

const progressOf = ({ status }: Workload) => status.conditions.find(({ type }) => type === "Progressing");

export async function checkRollouts(asked: Survey, rollback: RollbackCall): Promise<ToolOutcome> {
  const survey = { ...asked, fromMs: asked.fromMs - LEAD_MS };
  const { cluster, service, fromMs } = survey;
  const [all, replicaSets] = await Promise.all([
    cluster.list(workloads("deployment")),
    cluster.list(workloads("replicaset")),
  ]);
  const deployments = withoutNamesakes(all, serviceOfWorkload, survey).filter(
    (one) => !service || service === serviceOfWorkload(one) || service === one.metadata.name,
  );
  if (deployments.length === 0) return nothing(survey, "Deployments");

  const owned = grouped(replicaSets, ({ metadata }) => metadata.ownerReferences[0]?.uid ?? "");
  const histories = deployments.map((deployment) => {
    const revisions = revisionsOf(deployment, owned.get(deployment.metadata.uid) ?? []);
    return { deployment, revisions, sign: recentRollout(deployment, revisions, fromMs, rollback) };
  });
  const signs = histories.flatMap(({ sign }) => sign ?? []);
  return report(survey, {
    verdict: `${signs.length} of ${deployments.length} Deployments rolled out since ${showTime(fromMs)}`,
    lines: histories
      .filter(({ sign }) => service || sign)
      .flatMap(({ deployment, revisions }) => [
        stateOf(deployment),
        ...revisions
          .slice(0, service ? REVISIONS_SHOWN : 2)
          .map((revision, at) => lineFor(revision, revisions[at + 1])),
      ]),
    examined: { kinds: ["deploy"], services: deployments.map(serviceOfWorkload) },
    signs,
  });
}

function stateOf(deployment: Workload): string {
  const { metadata, spec, status } = deployment;
  const progress = progressOf(deployment);
  const note = spec.paused ? ", paused" : progress?.status === "False" ? `, stuck: ${quote(progress.message)}` : "";
  return `${metadata.namespace}/${metadata.name}: ${spec.replicas} wanted, ${status.updatedReplicas} updated, ${status.readyReplicas} ready${note}`;
}

function whatChanged({ template }: Revision, previous: Revision | undefined): string {
  return quote(previous ? changesBetween(previous.template, template).join("; ") || "restart" : imagesOf(template));
}

function lineFor(revision: Revision, previous: Revision | undefined): string {
  const { number, formerNumbers, createdAt, cause } = revision;
  const when = formerNumbers.length
    ? `(brings back ${formerNumbers.join(", ")}, first deployed ${createdAt})`
    : `at ${createdAt}`;
  return `- revision ${number} ${when}: ${whatChanged(revision, previous)}${cause ? `. Cause: ${showCause(cause)}` : ""}`;
}

function recentRollout(
  deployment: Workload,
  [current, previous]: Revision[],
  fromMs: number,
  rollback: RollbackCall,
): Sign | undefined {
  if (!current) return undefined;
  const progress = progressOf(deployment);
  const isReturn = current.formerNumbers.length > 0;
  // A ReplicaSet that is used again keeps its first date; the Deployment's progress is the nearest record.
  const since = (isReturn && progress?.lastUpdateTime) || current.createdAt;
  if (Date.parse(since) < fromMs) return undefined;

  const { namespace, name } = deployment.metadata;
  // Undoing a rollback would bring the bad release back, and undoing a restart changes nothing.
  const isRelease = previous && !isReturn && changesBetween(previous.template, current.template).length > 0;
  const what = whatChanged(current, previous);
  return {
    kind: "deploy",
    service: serviceOfWorkload(deployment),
    namespace,
    strength: progress?.status === "False" ? 0.9 : isRelease ? 0.6 : 0.3,
    since,
    says: phrase(
      `${namespace}/${name} rolled out revision ${current.number}: ${what}`,
      `${namespace}/${name} 发布了版本 ${current.number}：${what}`,
    ),
    remedy:
      isRelease && rollback
        ? {
            ...rollback,
            args: { ...rollback.args, namespace, name, from_revision: current.number, to_revision: previous.number },
          }
        : undefined,
  };
}
