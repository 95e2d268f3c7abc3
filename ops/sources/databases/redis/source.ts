import { z } from "zod";
import { withDeadline } from "../../../../core/util/abort.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { counted, percent, showBytes } from "../../../analysis/amounts.ts";
import { defineSource } from "../../source.ts";
import { connectionSigns, turnedAway } from "../activity.ts";
import type { Link } from "../engine.ts";
import { replicationSigns, showLink } from "../replication.ts";
import { storeFields, storeUrl } from "../settings.ts";
import { type Finding, listed, showSeconds, surveyTool, type Visit } from "../survey.ts";
import { type Info, SAMPLE_SECONDS, type Sample, sampleRedis } from "./sample.ts";

const redisSettings = z.strictObject({
  type: z.literal("redis"),
  url: storeUrl("redis", "rediss").describe("The address and account of one server"),
  ...storeFields,
});

export const redisSource = defineSource({
  types: ["redis"],
  schema: redisSettings,
  async probe({ url, timeout }, { signal }) {
    await withDeadline(timeout, signal, (ended) => sampleRedis(url, { ended, queries: new Set() }));
    return "answers INFO";
  },
  tools: (group, clock) => [
    surveyTool(group, clock, {
      name: "redis_health",
      description: "Redis memory, evictions, refused writes, clients, slow commands, persistence and replication.",
      kinds: ["cache_memory", "db_connections", "slow_queries", "replication"],
      examine: (source, visit) => examineRedis(source.url, visit),
    }),
  ],
});

/** Redis runs one command at a time, so every client waits this long. */
const STALL_SECONDS = 0.5;

type Signs = Finding["signs"];

async function examineRedis(url: string, visit: Visit): Promise<Finding> {
  const sample = await sampleRedis(url, visit).catch((error) => {
    if (!describeError(error).includes("max number of clients")) throw error;
  });
  if (!sample) return turnedAway();
  const { info, slowLog } = sample;
  const memory = judgeMemory(sample);
  const links = linksOf(info);
  const slow = (slowLog ?? []).filter(({ atMs }) => atMs >= visit.fromMs).sort((a, b) => b.seconds - a.seconds);
  const failedSaves = ["rdb_last_bgsave_status", "aof_last_write_status"].filter((key) => info.text(key) === "err");
  return {
    verdict: "healthy",
    signs: [
      ...memory.signs,
      ...clientSigns(sample),
      ...stallSigns(slow),
      ...saveSigns(sample, failedSaves),
      ...links.flatMap(replicationSigns),
    ],
    details: [
      `${memory.summary}.`,
      `${counted(info.number("connected_clients"), "client")}, ${info.number("blocked_clients")} blocked, ${info.number("rejected_connections")} rejected since it started.`,
      `Persistence: last snapshot ${info.text("rdb_last_bgsave_status")}, append-only file ${info.number("aof_enabled") ? info.text("aof_last_write_status") : "off"}.`,
      ...listed(links, 5, (link) => `Replication ${showLink(link)}.`),
      ...listed(slow, 3, ({ name, seconds }) => `Slow command: ${name} took ${showSeconds(seconds)}.`),
    ],
    gap: slowLog ? undefined : "the slow log could not be read. Allow SLOWLOG GET for the source's account.",
  };
}

function clientSigns({ info, rise }: Sample): Signs {
  if (rise("rejected_connections")) return turnedAway().signs;
  return connectionSigns(info.number("connected_clients"), info.number("maxclients"));
}

function stallSigns(slowestFirst: NonNullable<Sample["slowLog"]>): Signs {
  const stalls = slowestFirst.filter(({ seconds }) => seconds >= STALL_SECONDS);
  return stalls.slice(0, 1).map(({ name, seconds }) => ({
    kind: "slow_queries",
    strength: Math.min(0.8, 0.2 + 0.1 * stalls.length),
    since: new Date(Math.min(...stalls.map(({ atMs }) => atMs))).toISOString(),
    says: {
      en: `${counted(stalls.length, "slow command")} held up all clients; ${name} took ${showSeconds(seconds)}`,
      zh: `${stalls.length} 条慢命令阻塞了所有客户端，${name} 耗时 ${showSeconds(seconds)}`,
    },
  }));
}

function saveSigns({ rise }: Sample, failed: string[]): Signs {
  if (failed.length === 0) return [];
  const isRefusing = rise("errorstat_MISCONF") > 0;
  const says = {
    en: `cannot save to disk (${failed.join(", ")})${isRefusing ? ", and is refusing writes" : ""}`,
    zh: `无法写入磁盘（${failed.join("、")}）${isRefusing ? "，正在拒绝写入" : ""}`,
  };
  return [{ kind: "disk", strength: isRefusing ? 1 : 0.6, says }];
}

function linksOf(info: Info): Link[] {
  const replicas = info.numbered("slave").map(({ ip, port, state, lag }) => ({
    name: `replica ${ip}:${port}`,
    connected: true,
    lagSeconds: state === "online" ? Number(lag) : undefined,
  }));
  if (info.text("role") !== "slave") return replicas;
  const primary = {
    name: `the primary ${info.text("master_host")}`,
    connected: info.text("master_link_status") === "up",
  };
  return [primary, ...replicas];
}

const NEARLY_FULL_PERCENT = 90;
/** Memory hovers around the limit as clients' buffers come and go. */
const FULL_PERCENT = 98;
/** A cache that evicts all its keys within this time keeps nothing long enough to be of use. */
const THRASHING_SECONDS = 10;

function judgeMemory({ info, rise }: Sample): { summary: string; signs: Finding["signs"] } {
  const used = info.number("used_memory") - info.number("mem_not_counted_for_evict");
  const limit = info.number("maxmemory");
  if (!limit) return { summary: `Memory ${showBytes(used)}, with no maxmemory`, signs: [] };

  const policy = info.text("maxmemory_policy");
  const share = percent(used, limit);
  const total = (key: string) => info.numbered("db").reduce((sum, db) => sum + Number(db[key]), 0);
  const refusals = rise("errorstat_OOM") / SAMPLE_SECONDS;
  const evictions = rise("evicted_keys") / SAMPLE_SECONDS;
  const figures = `${showBytes(used)} / ${showBytes(limit)}, ${policy}`;
  const summary = `Memory at ${share}% of maxmemory (${figures}), ${evictions} evictions and ${refusals} OOM errors a second`;
  const sign = (strength: number, en: string, zh: string) => {
    const says = {
      en: `memory at ${share}% of maxmemory (${figures}): ${en}`,
      zh: `内存达 maxmemory 的 ${share}%（${figures}）：${zh}`,
    };
    return { summary, signs: [{ kind: "cache_memory" as const, strength, says }] };
  };

  if (refusals) return sign(1, `refusing ${refusals} writes a second`, `每秒拒绝 ${refusals} 次写入`);
  const canEvict = policy.startsWith("allkeys") || (policy.startsWith("volatile") && total("expires") > 0);
  // A replica leaves eviction to its primary.
  if (!canEvict && info.text("role") === "master") {
    const hasRefused = info.number("errorstat_OOM") > 0;
    if (share >= (hasRefused ? FULL_PERCENT : 100))
      return sign(0.9, "nothing can be evicted, so writes are refused", "无键可淘汰，写入会被拒绝");
    if (share >= NEARLY_FULL_PERCENT)
      return sign(
        hasRefused ? 0.6 : 0.4,
        "nothing can be evicted, so writes fail at the limit",
        "无键可淘汰，达到上限后写入将失败",
      );
  }
  if (evictions * THRASHING_SECONDS > total("keys"))
    return sign(
      0.4,
      `evicting ${evictions} of ${total("keys")} keys a second`,
      `共 ${total("keys")} 个键，每秒淘汰 ${evictions} 个`,
    );
  return { summary, signs: [] };
}
