import type { Phrase } from "../../../core/tools/signs.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { type ContainerStatus, containersOf, type Event, firstSeen, lastSeenMs, type Pod } from "./objects.ts";
import { whyNotMounted, whyNotStarted } from "./starting.ts";
import { phrase, quote, type Survey, showLabels, strongestFirst, type Trouble } from "./survey.ts";

/** A pod this young that is not ready is only starting. */
const STARTING_MS = 2 * MINUTE_MS;
const STARTING_REASONS = ["ContainerCreating", "PodInitializing"];
const OVER_OWN_STORAGE = /ephemeral (local )?storage (usage|limit)|Usage of EmptyDir volume/;

/**
 * The scheduler gives each node's first obstacle, and tries them from the bottom of this list up. So the topmost that
 * it names kept the pod from the nodes that suited it best.
 */
const OBSTACLES: [RegExp, Phrase][] = [
  [
    /pod (anti-)?affinity|anti-affinity rules|topology spread/,
    phrase("pod affinity or spread", "Pod 亲和性或分布约束"),
  ],
  [/volume/i, phrase("volume", "存储卷")],
  [/Insufficient|Too many pods|free ports/, phrase("resources", "资源不足")],
  [/node affinity\/selector|node selector/, phrase("node selector or affinity", "节点选择器或亲和性")],
  [/taint/, phrase("taint", "污点")],
  [/were unschedulable/, phrase("cordoned nodes", "节点已封锁")],
];

/** Nearly every cluster has these, and hardly any pod is meant for them. */
const CONTROL_PLANE_TAINT = /taint \{node-role\.kubernetes\.io\/(control-plane|master)[^}]*\}/g;

function whyUnschedulable({ spec }: Pod, message = "no reason given"): Phrase {
  const reasons = message.replace(/,? (no new claims to deallocate|preemption:).*/s, "");
  const obstaclesIn = (text: string) => OBSTACLES.flatMap(([pattern, name]) => (pattern.test(text) ? name : []));
  const telling = obstaclesIn(reasons.replace(CONTROL_PLANE_TAINT, ""));
  const names = telling.length > 0 ? telling : obstaclesIn(reasons);
  const selector = /selector/.test(reasons) && showLabels(spec.nodeSelector);
  const why = quote(selector ? `nodeSelector ${selector}; ${reasons}` : reasons);
  if (names.length === 0) return phrase(`cannot be scheduled: ${why}`, `无法调度：${why}`);
  return phrase(
    `cannot be scheduled (${names.map(({ en }) => en).join("; ")}): ${why}`,
    `无法调度（${names.map(({ zh }) => zh).join("；")}）：${why}`,
  );
}

/** The worst thing that is wrong with a pod, if anything is. Its `events` come newest first. */
export function troubleOf(pod: Pod, { fromMs, nowMs }: Survey, events: Event[] = []): Trouble | undefined {
  const { phase, conditions } = pod.status;
  if (phase === "Succeeded") return undefined;
  const ready = conditions.find(({ type }) => type === "Ready");
  const since = ready?.lastTransitionTime ?? pod.metadata.creationTimestamp;
  if (pod.status.reason === "Evicted") {
    const why = quote(pod.status.message);
    const says = phrase(`evicted: ${why}`, `被驱逐：${why}`);
    const kind = OVER_OWN_STORAGE.test(why) ? "disk" : "node";
    // An evicted pod stays listed long after it was replaced.
    return Date.parse(since) >= fromMs ? { kind, strength: 0.7, since, says } : undefined;
  }
  if (pod.metadata.deletionTimestamp) return undefined;
  const inContainers = containersOf(pod).flatMap((container) => containerTrouble(pod, container, events, fromMs) ?? []);
  if (inContainers.length > 0 || phase === "Failed") return inContainers.sort(strongestFirst)[0];

  const unplaced = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  // A gate is how a queue holds a pod back on purpose.
  if (unplaced?.reason === "SchedulingGated") return undefined;
  if (unplaced) {
    const says = whyUnschedulable(pod, unplaced.message);
    return { kind: "unschedulable", strength: 0.9, since: unplaced.lastTransitionTime, says };
  }
  if (ready?.status === "True") return undefined;
  const unmounted = whyNotMounted(pod, events);
  if (unmounted?.kind === "missing_config") return unmounted;
  if (nowMs - Date.parse(pod.metadata.creationTimestamp) < STARTING_MS) return undefined;
  const why = quote(ready?.message ?? phase);
  const says = phrase(`not ready: ${why}`, `未就绪：${why}`);
  return unmounted ?? failingProbe(events, since) ?? { kind: "down", strength: 0.7, since, says };
}

function containerTrouble(pod: Pod, container: ContainerStatus, events: Event[], fromMs: number): Trouble | undefined {
  const { name, state, lastState, restartCount } = container;
  const exit = state.terminated ?? lastState.terminated;
  const reason = state.waiting?.reason;
  const isLooping = reason === "CrashLoopBackOff";
  if (reason && !isLooping && !STARTING_REASONS.includes(reason)) return whyNotStarted(pod, container, events);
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
  const strength = isLooping ? 1 : container.ready ? 0.6 : 0.8;
  const killer = killingProbe(container, events);
  if (killer) return { ...killer, strength };
  const says = phrase(
    `${name}${loop} last exited at ${at} (${last}, restarts: ${restartCount})`,
    `${name}${loop} 最近于 ${at} 退出（${last}，重启 ${restartCount} 次）`,
  );
  return { kind: "crashing", strength, since, says };
}

const IN_CHINESE: Record<string, string> = { liveness: "存活探针", readiness: "就绪探针", startup: "启动探针" };
/** The kubelet holds a pod's repeated events back for up to five minutes, and a crash loop waits as long again. */
const EVENT_LAG_MS = 11 * MINUTE_MS;
/** A clean stop, SIGKILL and SIGTERM: how a container ends when it is told to. */
const STOPPED_CODES = [0, 137, 143];

const containerIn = ({ involvedObject }: Event) => /\{(.+)\}/.exec(involvedObject.fieldPath ?? "")?.[1];

function failuresIn(events: Event[], fromMs: number) {
  return events.flatMap((event) => {
    const [, probe, why] =
      /^(Liveness|Readiness|Startup) probe (?:failed|errored)[^:]*:(.*)/s.exec(event.message ?? "") ?? [];
    if (!probe || lastSeenMs(event) < fromMs) return [];
    return { probe: probe.toLowerCase(), why: quote(why?.trim() || undefined), event };
  });
}

/** The probe that has kept a pod from being ready `since` then. */
function failingProbe(events: Event[], since: string): Trouble | undefined {
  const failure = failuresIn(events, Date.parse(since) - MINUTE_MS).find(({ probe }) => probe !== "liveness");
  if (!failure) return undefined;
  const { probe, why, event } = failure;
  const name = containerIn(event) ?? "a container";
  const says = phrase(
    `${name} fails its ${probe} probe: ${why}`,
    `${containerIn(event) ?? "容器"} 的${IN_CHINESE[probe]}失败：${why}`,
  );
  return { kind: "probe", strength: 0.85, since, says };
}

/** A container that dies by itself fails its probes too, so a failure alone does not show that the probe killed it. */
function killingProbe(container: ContainerStatus, all: Event[]): Omit<Trouble, "strength"> | undefined {
  const { name, state, lastState, restartCount } = container;
  const exit = state.terminated ?? lastState.terminated;
  if (!exit?.finishedAt) return undefined;
  const fromMs = Date.parse(exit.finishedAt) - EVENT_LAG_MS;
  const events = all.filter((event) => (containerIn(event) ?? name) === name && lastSeenMs(event) >= fromMs);
  const [kill] = events.flatMap((event) => {
    const probe = /failed (liveness|startup) probe/.exec(event.message ?? "")?.[1];
    return probe ? { probe, event, why: quote(undefined) } : [];
  });
  const failure = failuresIn(events, fromMs).find(({ probe }) => (kill ? probe === kill.probe : probe !== "readiness"));
  const shown = kill || STOPPED_CODES.includes(exit.exitCode) ? (failure ?? kill) : undefined;
  if (!shown) return undefined;
  const { probe, why, event } = shown;
  const says = phrase(
    `${name} is killed by its ${probe} probe (restarts: ${restartCount}): ${why}`,
    `${name} 因${IN_CHINESE[probe]}失败被终止（重启 ${restartCount} 次）：${why}`,
  );
  return { kind: "probe", since: firstSeen(kill?.event ?? event), says };
}
