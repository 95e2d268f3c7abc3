import type { Phrase } from "../../../core/tools/signs.ts";
import type { ContainerStatus, Event, Pod } from "./objects.ts";
import { phrase, quote, type Trouble } from "./survey.ts";

/** Registries word these in many ways. Some refuse access to what does not exist, so as not to reveal what does. */
const PULL_FAILURES: [RegExp, Phrase][] = [
  [/InvalidImageName/, phrase("its name is not valid", "镜像名称无效")],
  [
    /ErrImageNeverPull/,
    phrase("it is not on the node, and the pull policy is Never", "节点上没有该镜像，且拉取策略为 Never"),
  ],
  [/toomanyrequests|too many requests|rate limit|QPS exceeded/i, phrase("pulls are rate-limited", "拉取被限流")],
  [/may require|does not exist or/i, phrase("it does not exist, or needs a login", "镜像不存在或需要登录")],
  [/unauthorized|forbidden|denied|no basic auth/i, phrase("the registry refuses access", "镜像仓库拒绝访问")],
  [
    /no match for platform|no matching manifest/i,
    phrase("it is not built for this platform", "没有适用于该平台的镜像"),
  ],
  [/not found|manifest unknown/i, phrase("no such image or tag", "镜像或标签不存在")],
  [/x509|tls:/i, phrase("the registry's certificate is not trusted", "镜像仓库的证书不受信任")],
  [/no such host|timeout|deadline exceeded|dial tcp/i, phrase("the registry cannot be reached", "无法连接镜像仓库")],
];

/** For a container that waits with some error other than its own exit. */
export function whyNotStarted(pod: Pod, { name, state, restartCount }: ContainerStatus, events: Event[]): Trouble {
  const { reason = "", message = "" } = state.waiting ?? {};
  const since = restartCount ? undefined : pod.metadata.creationTimestamp;
  if (/Image|Registry/.test(reason)) {
    const image = [...pod.spec.containers, ...pod.spec.initContainers].find((spec) => spec.name === name)?.image;
    // Between attempts the status may only say that it is backing off.
    const attempt = events.find((event) => event.message?.startsWith(`Failed to pull image "${image}"`));
    const says = whyNotPulled(image ?? name, `${reason}: ${attempt?.message ?? message}`);
    return { kind: "image_pull", strength: 0.9, since, says };
  }
  const missing = missingIn(message);
  if (missing) return { kind: "missing_config", strength: 0.9, since, says: missing };
  const why = `${reason}: ${quote(message)}`;
  const says = phrase(`${name} cannot start, ${why}`, `${name} 无法启动，${why}`);
  return { kind: "down", strength: 0.8, since, says };
}

function whyNotPulled(image: string, error: string): Phrase {
  const [, why] = PULL_FAILURES.find(([pattern]) => pattern.test(error.replaceAll(image, ""))) ?? [];
  return phrase(
    `cannot pull ${image}${why ? `: ${why.en}` : ""} (${quote(error)})`,
    `无法拉取 ${image}${why ? `：${why.zh}` : ""}（${quote(error)}）`,
  );
}

/** A pod's status does not show that it waits for a volume. Only its events do. */
export function whyNotMounted(pod: Pod, events: Event[]): Trouble | undefined {
  if (pod.status.phase !== "Pending") return undefined;
  // A container that has run, to set the pod up, had its volumes.
  if (pod.status.initContainerStatuses.some(({ state }) => !state.waiting)) return undefined;
  const failures = events.filter(({ reason }) => reason === "FailedMount" || reason === "FailedAttachVolume");
  const since = pod.metadata.creationTimestamp;
  const [missing] = failures.flatMap(({ message = "" }) => missingIn(message) ?? keyMissingIn(pod, message) ?? []);
  if (missing) return { kind: "missing_config", strength: 0.9, since, says: missing };
  const why = failures[0] && quote(failures[0].message);
  if (!why) return undefined;
  const says = phrase(`cannot mount a volume: ${why}`, `无法挂载存储卷：${why}`);
  return { kind: "down", strength: 0.8, since, says };
}

const lacksKey = (holder: string, key: string) => phrase(`${holder} has no key ${key}`, `${holder} 中缺少键 ${key}`);

function missingIn(message: string): Phrase | undefined {
  const [, key, holder] = /couldn't find key (\S+) in ((?:ConfigMap|Secret) \S+)/i.exec(message) ?? [];
  if (key && holder) return lacksKey(holder, key);
  const [, kind, name] = /\b(configmap|secret)s? "([^"]+)" not found/.exec(message) ?? [];
  const what = `${kind === "secret" ? "Secret" : "ConfigMap"} ${name}`;
  return name ? phrase(`${what} does not exist`, `${what} 不存在`) : undefined;
}

/** This message names the volume, and not what is behind it. */
function keyMissingIn({ spec }: Pod, message: string): Phrase | undefined {
  const [, volume, kind, key] = /volume "([^"]+)".*non-existent (config|secret) key: (\S+)/.exec(message) ?? [];
  const { configMap, secret } = spec.volumes.find(({ name }) => name === volume) ?? {};
  const name = configMap?.name ?? secret?.secretName ?? `of volume ${volume}`;
  return key ? lacksKey(`${kind === "secret" ? "Secret" : "ConfigMap"} ${name}`, key) : undefined;
}
