import { getTableName } from "drizzle-orm";
import { isStoreUnavailable } from "../db/unavailable.ts";
import type { Job } from "../runtime/background.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../util/clock.ts";
import type { Retention } from "./config.ts";
import { type RetentionRules, STAGES, type Sweep } from "./policy.ts";
import { TrustedTime } from "./trusted-time.ts";

/** Time for the work that a start finds waiting, and for whoever restored an old backup to think again. */
const FIRST_SWEEP_AFTER_MS = 10 * MINUTE_MS;

const startOf = (keptMs: number, now: Date) => new Date(Math.max(0, now.getTime() - keptMs));

/** Prunes the database once a day, and this gateway's own files each hour. */
export function retentionJobs(runtime: Runtime, retention: Retention, dataDir: string, rules: RetentionRules[]): Job[] {
  const time = new TrustedTime(runtime);
  const firstAtMs = time.runningMs() + FIRST_SWEEP_AFTER_MS;
  let dueAtMs = firstAtMs;
  let steps: AsyncGenerator | undefined;

  async function sweepNow(): Promise<Sweep> {
    const now = await time.now();
    const before = Object.fromEntries(Object.entries(retention).map(([period, ms]) => [period, startOf(ms, now)]));
    return { runtime, db: runtime.db, rules, dataDir, now, before: before as Sweep["before"] };
  }

  // Often, so that a restart loses little of the count.
  const keepTime: Job = { name: "retention:clock", role: "gateway", everyMs: MINUTE_MS, run: () => time.now() };

  const pruneRows: Job = {
    name: "retention",
    role: "gateway",
    everyMs: MINUTE_MS,
    exclusive: true,
    // A turn is one step, so the lease is renewed and a shutdown is heeded between any two.
    async run() {
      if (time.runningMs() < dueAtMs) return false;
      steps ??= sweepOnce(await sweepNow(), retention);
      const { done } = await steps.next().catch((error) => {
        steps = undefined;
        throw error;
      });
      if (done) [steps, dueAtMs] = [undefined, time.runningMs() + DAY_MS];
      return !done;
    },
  };

  const pruneOwnFiles: Job = {
    name: "retention:files",
    role: "gateway",
    everyMs: HOUR_MS,
    async run() {
      if (time.runningMs() < firstAtMs) return;
      const sweep = await sweepNow();
      for (const { pruneFiles } of rules) await pruneFiles?.(sweep);
    },
  };
  return [keepTime, pruneRows, pruneOwnFiles];
}

async function* sweepOnce(sweep: Sweep, retention: Retention): AsyncGenerator<void> {
  const { log } = sweep.runtime;
  const deleted: Record<string, number> = {};
  const policies = STAGES.flatMap((stage) => sweep.rules.flatMap((own) => own.sweep?.[stage] ?? []));
  for (const { tables, period, prune } of policies) {
    if (period && retention[period] === Number.POSITIVE_INFINITY) continue;
    const [table = ""] = tables.map(getTableName);
    try {
      for await (const count of prune(sweep)) {
        if (count > 0) deleted[table] = (deleted[table] ?? 0) + count;
        yield;
      }
    } catch (err) {
      if (isStoreUnavailable(err)) throw err;
      log.error({ err, table }, "A table could not be pruned; the others are, and it is tried again in a day");
    }
  }
  if (Object.keys(deleted).length > 0) log.info({ deleted }, "Pruned old rows");
}
