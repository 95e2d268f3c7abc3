import { percent, showBytes } from "../../../analysis/amounts.ts";
import type { Finding } from "../survey.ts";
import { SAMPLE_SECONDS, type Sample } from "./sample.ts";

const NEARLY_FULL_PERCENT = 90;
/** Memory hovers around the limit as clients' buffers come and go. */
const FULL_PERCENT = 98;
/** A cache that evicts all its keys within this time keeps nothing long enough to be of use. */
const THRASHING_SECONDS = 10;

export function judgeMemory({ info, rise }: Sample): { summary: string; signs: Finding["signs"] } {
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
