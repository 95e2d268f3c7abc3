import { join } from "node:path";
import { getTableName } from "drizzle-orm";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "../../core/clock.ts";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import type { Runtime } from "../../core/runtime.ts";
import { pruneDayFiles } from "../../gateway/mirror/exporter.ts";
import type { Retention } from "./config.ts";
import { POLICIES } from "./policies.ts";
import type { Sweep } from "./policy.ts";

/** Time for the work that a start finds waiting, and for whoever restored an old backup to think again. */
const FIRST_SWEEP_AFTER_MS = 10 * MINUTE_MS;

/** Prunes the database once a day, and this gateway's own mirror files. */
export function startRetention(runtime: Runtime, retention: Retention, dataDir: string): void {
  const { background, clock } = runtime;
  const startOf = (keptMs: number) => new Date(Math.max(0, clock.now().getTime() - keptMs));
  const firstAt = later(clock.now(), FIRST_SWEEP_AFTER_MS);
  let dueAt = firstAt;
  let steps: AsyncGenerator | undefined;

  background.add({
    name: "retention",
    everyMs: MINUTE_MS,
    exclusive: true,
    // A turn is one step, so the lease is renewed and a shutdown is heeded between any two.
    async run() {
      if (clock.now() < dueAt) return false;
      const before = Object.fromEntries(Object.entries(retention).map(([period, ms]) => [period, startOf(ms)]));
      steps ??= sweepOnce({ runtime, dataDir, before: before as Sweep["before"] }, retention);
      const { done } = await steps.next().catch((error) => {
        steps = undefined;
        throw error;
      });
      if (done) [steps, dueAt] = [undefined, later(clock.now(), DAY_MS)];
      return !done;
    },
  });

  background.add({
    name: "retention:files",
    everyMs: HOUR_MS,
    run: async () => clock.now() >= firstAt && pruneDayFiles(join(dataDir, "mirror"), startOf(retention.mirror_files)),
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
