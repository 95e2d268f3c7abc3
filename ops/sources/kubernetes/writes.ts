import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { cannot, change } from "../../clients/rest-api.ts";
import { type Cluster, pathTo } from "./cluster.ts";
import { CHANGE_CAUSE, type Workload, workloads } from "./objects.ts";
import { imagesOf, RESTARTED_AT, revisionNumberOf, revisionsOf } from "./revisions.ts";
import { objectName } from "./settings.ts";
import { showTime } from "./survey.ts";

const JSON_PATCH = "application/json-patch+json";
const MERGE_PATCH = "application/merge-patch+json";
const LOOK_AGAIN = "Look at k8s_rollout_history, and ask again if it is still wanted.";

const workloadArguments = z.strictObject({ namespace: objectName, name: objectName });

export const rollbackArguments = workloadArguments.extend({
  from_revision: z.int().min(1).describe("The current revision. Nothing is done if another has replaced it"),
  to_revision: z.int().min(1),
});
export const restartArguments = workloadArguments.extend({
  kind: z.enum(["deployment", "statefulset", "daemonset"]).default("deployment"),
});
export const scaleArguments = workloadArguments.extend({
  kind: z.enum(["deployment", "statefulset"]).default("deployment"),
  replicas: z.int().min(0).max(10_000).describe("The number wanted in all"),
});

const done = (text: string, query: string): ToolOutcome => ({ status: "ok", evidence: { text, query } });

function refuseIfPaused({ metadata, spec }: Workload): void {
  if (spec.paused)
    throw cannot(`${metadata.name} is paused, so no pod would change.`, "Run kubectl rollout resume first.", "request");
}

export async function rollBack(cluster: Cluster, args: z.output<typeof rollbackArguments>): Promise<ToolOutcome> {
  const { namespace, name, from_revision: from, to_revision: to } = args;
  const resource = workloads("deployment");
  const path = pathTo(resource, namespace, name);
  const [before, replicaSets] = await Promise.all([
    cluster.api.json(path, resource.schema),
    cluster.list(workloads("replicaset")),
  ]);
  const revisions = revisionsOf(before, replicaSets);
  const target = revisions.find(({ number, formerNumbers }) => number === to || formerNumbers.includes(to));
  if (!target) {
    const kept = `Those kept are: ${revisions.map(({ number }) => number).join(", ")}.`;
    throw cannot(`${namespace}/${name} has no revision ${to}.`, kept, "arguments");
  }
  if (isDeepStrictEqual(target.template, before.spec.template))
    return done(
      `${namespace}/${name} is already set to revision ${to} (${imagesOf(target.template)}). Nothing was changed.`,
      `GET ${path}`,
    );
  refuseIfPaused(before);
  // The number lags behind an edit until the controller has seen it, so the template is compared too.
  const expected = revisions.find(({ number }) => number === from);
  if (revisionNumberOf(before) !== from || !isDeepStrictEqual(expected?.template, before.spec.template))
    throw cannot(`${namespace}/${name} is not at revision ${from} now, so it was left alone.`, LOOK_AGAIN, "request");

  const { [CHANGE_CAUSE]: _cause, ...annotations } = before.metadata.annotations;
  const patch = [
    { op: "test", path: "/metadata/generation", value: before.metadata.generation },
    { op: "replace", path: "/spec/template", value: target.template },
    {
      op: "add",
      path: "/metadata/annotations",
      value: { ...annotations, [CHANGE_CAUSE]: `Rolled back to revision ${to} by Dutyroom` },
    },
  ];
  const after = await cluster.api.json(path, resource.schema, change("PATCH", patch, JSON_PATCH));
  return done(
    `${namespace}/${name} was at revision ${from} (${imagesOf(before.spec.template)}) and is now set to ` +
      `revision ${to} (${imagesOf(after.spec.template)}). Its pods are yet to be replaced.`,
    `PATCH ${path}`,
  );
}

export async function restart(
  cluster: Cluster,
  args: z.output<typeof restartArguments>,
  nowMs: number,
): Promise<ToolOutcome> {
  const { kind, namespace, name } = args;
  const resource = workloads(kind);
  const path = pathTo(resource, namespace, name);
  const before = await cluster.api.json(path, resource.schema);
  refuseIfPaused(before);
  if (before.spec.updateStrategy?.type === "OnDelete")
    throw cannot(`${name} replaces pods only when they are deleted.`, "Delete its pods one by one.", "request");
  const patch = { spec: { template: { metadata: { annotations: { [RESTARTED_AT]: showTime(nowMs) } } } } };
  const after = await cluster.api.json(path, resource.schema, change("PATCH", patch, MERGE_PATCH));
  const restartedAt = ({ spec }: Workload) => spec.template.metadata.annotations?.[RESTARTED_AT] ?? "never";
  return done(
    `Began a rolling restart of ${kind} ${namespace}/${name}. Its last restart was ${restartedAt(before)} and is now ${restartedAt(after)}.`,
    `PATCH ${path}`,
  );
}

/** The API leaves out a count of zero. */
const scaleReply = z.object({ spec: z.object({ replicas: z.number().default(0) }) });

export async function scale(cluster: Cluster, args: z.output<typeof scaleArguments>): Promise<ToolOutcome> {
  const { kind, namespace, name, replicas } = args;
  const path = `${pathTo(workloads(kind), namespace, name)}/scale`;
  const before = await cluster.api.json(path, scaleReply);
  const after = await cluster.api.json(path, scaleReply, change("PATCH", { spec: { replicas } }, MERGE_PATCH));
  return done(
    `The replicas of ${kind} ${namespace}/${name} were ${before.spec.replicas} and are now set to ${after.spec.replicas}. ` +
      "An autoscaler, if it has one, may change that again.",
    `PATCH ${path}`,
  );
}
