import { MINUTE_MS } from "../../../core/util/clock.ts";
import { type ContainerStatus, type Event, firstSeen, lastSeenMs } from "./objects.ts";
import { phrase, quote, type Trouble } from "./survey.ts";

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
export function failingProbe(events: Event[], since: string): Trouble | undefined {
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
export function killingProbe(container: ContainerStatus, all: Event[]): Omit<Trouble, "strength"> | undefined {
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
