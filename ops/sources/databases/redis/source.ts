import { z } from "zod";
import { withDeadline } from "../../../../core/util/abort.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { counted } from "../../../analysis/amounts.ts";
import { defineSource } from "../../source.ts";
import { connectionSigns, turnedAway } from "../activity.ts";
import type { Link } from "../engine.ts";
import { replicationSigns, showLink } from "../replication.ts";
import { storeFields, storeUrl } from "../settings.ts";
import { type Finding, listed, showSeconds, surveyTool, type Visit } from "../survey.ts";
import { judgeMemory } from "./memory.ts";
import { type Info, type Sample, sampleRedis } from "./sample.ts";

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
