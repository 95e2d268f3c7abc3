import type { Sign, SignKind } from "../../../core/tools/signs.ts";
import type { Evidence } from "../../../core/tools/tool.ts";
import { formatTime } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import type { Dismissal } from "../ranking/changes.ts";
import type { Confidence } from "../ranking/standing.ts";

const KINDS_IN_CHINESE: Record<SignKind, string> = {
  errors: "错误",
  latency: "延迟",
  traffic: "流量",
  logs: "日志",
  cpu: "CPU",
  memory: "内存",
  gc: "GC",
  disk: "磁盘",
  down: "不可用",
  crashing: "反复崩溃",
  node: "节点",
  certificate: "证书",
  deploy: "发布",
  canary: "灰度",
  db_locks: "数据库锁",
  db_connections: "数据库连接",
  slow_queries: "慢查询",
  replication: "主从复制",
  cache_memory: "缓存内存",
  network: "网络",
  code: "代码",
  retries: "重试",
  dns: "DNS",
  zone: "可用区",
  backlog: "积压",
  pool: "连接池",
  threads: "线程",
  file_descriptors: "文件描述符",
  connections: "连接数",
  saturation: "资源耗尽",
  unschedulable: "无法调度",
  image_pull: "镜像拉取",
  probe: "健康探针",
  missing_config: "配置缺失",
  quota: "配额",
  no_endpoints: "无可用端点",
  autoscaler: "自动扩缩容",
  known_cause: "已知原因",
};

export const nameOfKind = (kind: SignKind, t: Translate): string =>
  t(kind.replaceAll("_", " "), KINDS_IN_CHINESE[kind]);

/** A sentence for a report. */
export function likeliestCause({ service, kind }: Pick<Sign, "service" | "kind">, t: Translate): string {
  const cause = `${service} (${nameOfKind(kind, t)})`;
  return t(`The likeliest cause is ${cause}.`, `最可能的原因是 ${cause}。`);
}

export const nameOfConfidence = (confidence: Confidence, t: Translate): string =>
  t(confidence, { high: "高", medium: "中", low: "低" }[confidence]);

/** Plain text. */
export function reasonFor(dismissal: Dismissal, alerting: string | undefined, t: Translate): string {
  switch (dismissal.why) {
    case "unrelated":
      return t(`${alerting} is not known to depend on it`, `未发现 ${alerting} 依赖它`);
    case "early":
      return t("it began long before the trouble", "远早于故障开始");
    case "late":
      return t("it began well after the trouble", "明显晚于故障开始");
    case "harmless":
      return t("it still answers as well as before", "该服务的响应未受影响");
    case "seasonal":
      return t("it did the same at this time on earlier days", "此前同一时段也是如此");
    case "nothing_followed":
      return t("no errors or slowness were seen to begin there just after it", "变更后未见该服务随即出错或变慢");
    case "explained": {
      const other = `${dismissal.by.service} (${nameOfKind(dismissal.by.kind, t)})`;
      return t(`${other} explains its symptoms`, `其症状可由 ${other} 解释`);
    }
  }
}

export function showRange({ range }: Pick<Evidence, "range">, timeZone: string, t: Translate): string {
  if (!range) return t("at the time of the check", "检查时的状态");
  const ends = [range.from, range.to].map((time) => formatTime(new Date(time), timeZone));
  return [...new Set(ends)].join(" – ");
}
