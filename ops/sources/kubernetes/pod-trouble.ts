import { MINUTE_MS } from "../../../core/clock.ts";
import type { Sign } from "../../../core/signs.ts";
import { type ContainerStatus, containersOf, type Pod } from "./objects.ts";
import { phrase, quote, type Survey, strongestFirst } from "./survey.ts";

/** A pod this young that is not ready is only starting. */
const STARTING_MS = 2 * MINUTE_MS;
const STARTING_REASONS = ["ContainerCreating", "PodInitializing"];

export type Trouble = Pick<Sign, "kind" | "strength" | "since" | "says">;

/** The worst thing that is wrong with a pod, if anything is. */
export function troubleOf(pod: Pod, { fromMs, nowMs }: Survey): Trouble | undefined {
  const { phase, conditions } = pod.status;
  if (phase === "Succeeded") return undefined;
  const inContainers = containersOf(pod).flatMap((container) => containerTrouble(pod, container, fromMs) ?? []);
  const ready = conditions.find(({ type }) => type === "Ready");
  const since = ready?.lastTransitionTime ?? pod.metadata.creationTimestamp;
  if (pod.status.reason === "Evicted") {
    const why = quote(pod.status.message);
    const says = phrase(`evicted: ${why}`, `被驱逐：${why}`);
    // An evicted pod stays listed long after it was replaced.
    return Date.parse(since) >= fromMs ? { kind: "node", strength: 0.7, since, says } : undefined;
  }
  if (pod.metadata.deletionTimestamp) return undefined;
  if (inContainers.length > 0 || phase === "Failed") return inContainers.sort(strongestFirst)[0];

  const unplaced = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (unplaced) {
    const why = quote(unplaced.message);
    const says = phrase(`pending, cannot be scheduled: ${why}`, `无法调度：${why}`);
    return { kind: "down", strength: 0.7, since: unplaced.lastTransitionTime, says };
  }
  if (ready?.status === "True" || nowMs - Date.parse(pod.metadata.creationTimestamp) < STARTING_MS) return undefined;
  const why = quote(ready?.message ?? phase);
  return { kind: "down", strength: 0.7, since, says: phrase(`not ready: ${why}`, `未就绪：${why}`) };
}

function containerTrouble(pod: Pod, container: ContainerStatus, fromMs: number): Trouble | undefined {
  const { name, state, lastState, restartCount } = container;
  const exit = state.terminated ?? lastState.terminated;
  const { reason, message } = state.waiting ?? {};
  const isLooping = reason === "CrashLoopBackOff";
  if (reason && !isLooping && !STARTING_REASONS.includes(reason)) {
    const why = `${reason}: ${quote(message)}`;
    const says = phrase(`${name} cannot start, ${why}`, `${name} 无法启动，${why}`);
    return { kind: "down", strength: 0.8, since: restartCount ? undefined : pod.metadata.creationTimestamp, says };
  }
  const isRecent = Date.parse(exit?.finishedAt ?? "") >= fromMs && state.terminated?.exitCode !== 0;
  if (!isLooping && !isRecent) return undefined;

  // Only the last exit is recorded, which is the first only where there has been no other.
  const since = restartCount <= 1 ? exit?.finishedAt : undefined;
  const loop = isLooping ? " CrashLoopBackOff" : "";
  const last = `${exit?.reason ?? "exit"} ${exit?.exitCode ?? "?"}`;
  const at = exit?.finishedAt ?? "?";
  if (exit?.reason === "OOMKilled") {
    const limit = pod.spec.containers.find((spec) => spec.name === name)?.resources.limits.memory;
    const says = phrase(
      `${name}${loop} OOMKilled at ${at} (memory limit ${limit ?? "not set"}, restarts: ${restartCount})`,
      `${name}${loop} 于 ${at} 因内存不足被终止（内存上限 ${limit ?? "未设置"}，重启 ${restartCount} 次）`,
    );
    return { kind: "memory", strength: isLooping ? 1 : 0.85, since, says };
  }
  const says = phrase(
    `${name}${loop} last exited at ${at} (${last}, restarts: ${restartCount})`,
    `${name}${loop} 最近于 ${at} 退出（${last}，重启 ${restartCount} 次）`,
  );
  return { kind: "crashing", strength: isLooping ? 1 : container.ready ? 0.6 : 0.8, since, says };
}
