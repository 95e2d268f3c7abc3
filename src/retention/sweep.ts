import { join } from "node:path";
import { getTableName } from "drizzle-orm";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import type { Retention } from "../../core/retention/config.ts";
import type { Sweep } from "../../core/retention/policy.ts";
import { TrustedTime } from "../../core/retention/trusted-time.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/util/clock.ts";
import { pruneDayFiles } from "../../gateway/mirror/exporter.ts";
import { POLICIES } from "./policies.ts";

/** Time for the work that a start finds waiting, and for whoever restored an old backup to think again. */
const FIRST_SWEEP_AFTER_MS = 10 * MINUTE_MS;

const startOf = (keptMs: number, now: Date) => new Date(Math.max(0, now.getTime() - keptMs));

/** Prunes the database once a day, and this gateway's own mirror files. */
export function startRetention(runtime: Runtime, retention: Retention, dataDir: string): void {
  const { background } = runtime;
  const time = new TrustedTime(runtime);
  const firstAtMs = time.runningMs() + FIRST_SWEEP_AFTER_MS;
  let dueAtMs = firstAtMs;
  let steps: AsyncGenerator | undefined;

  function sweepAt(now: Date) {
    const before = Object.fromEntries(Object.entries(retention).map(([period, ms]) => [period, startOf(ms, now)]));
    return sweepOnce({ runtime, dataDir, now, before: before as Sweep["before"] }, retention);
  }

  // Often, so that a restart loses little of the count.
  background.add({ name: "retention:clock", everyMs: MINUTE_MS, run: () => time.now() });

  background.add({
    name: "retention",
    everyMs: MINUTE_MS,
    exclusive: true,
    // A turn is one step, so the lease is renewed and a shutdown is heeded between any two.
    async run() {
      if (time.runningMs() < dueAtMs) return false;
      steps ??= sweepAt(await time.now());
      const { done } = await steps.next().catch((error) => {
        steps = undefined;
        throw error;
      });
      if (done) [steps, dueAtMs] = [undefined, time.runningMs() + DAY_MS];
      return !done;
    },
  });

  background.add({
    name: "retention:files",
    everyMs: HOUR_MS,
    async run() {
      if (time.runningMs() < firstAtMs) return;
      await pruneDayFiles(join(dataDir, "mirror"), startOf(retention.mirror_files, await time.now()));
    },
  });
}

async function* sweepOnce(sweep: Sweep, retention: Retention): AsyncGenerator<void> {
  const { log } = sweep.runtime;
  const deleted: Record<string, number> = {};
  for (const { tables, period, prune } of POLICIES) {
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
