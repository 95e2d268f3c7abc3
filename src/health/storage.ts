import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql, TransactionRollbackError } from "drizzle-orm";
import { mayPass } from "../../core/db/unavailable.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { alertDeliveries } from "../../ops/alerts/tables.ts";

const ANSWER_WITHIN_MS = 3 * SECOND_MS;
/** Postgres extends its log by 16 MiB at a time, and stops dead if it cannot. */
const LEAST_FREE_BYTES = 20 * 2 ** 20;

/** Stores an alert as intake would, and takes it back. */
export function problemWithDatabase({ db, mode, clock, log }: Runtime): Promise<string | undefined> {
  const tried = db
    .transaction(async (tx) => {
      const probe = { source: "", content: "[]", traceId: "", receivedAt: clock.now() };
      await tx
        .insert(alertDeliveries)
        .overridingSystemValue()
        .values({ ...probe, id: -randomInt(1, 2 ** 31), state: "handled" });
      // A row may still fit into a table's last page. A new table needs room on the server's disk.
      if (mode === "cluster") {
        await tx.execute(sql`create temporary table probe as select 1`).catch((error) => {
          if (mayPass(error)) throw error;
        });
      }
      return tx.rollback();
    })
    .catch((err) => {
      if (err instanceof TransactionRollbackError) return undefined;
      log.warn({ err }, "The database does not take writes");
      return "The database does not take writes. The log has the reason.";
    });
  return Promise.race([tried, sleep(ANSWER_WITHIN_MS, "The database does not answer.", { ref: false })]);
}

/** The write finds quotas and read-only mounts, which free space does not show. */
export async function problemWithFolder(dataDir: string): Promise<string | undefined> {
  const probe = join(dataDir, `.probe-${randomUUID()}`);
  try {
    await writeFile(probe, randomBytes(8192));
    const { bavail, bsize } = await statfs(dataDir);
    return bavail * bsize < LEAST_FREE_BYTES ? "The disk of the data folder is full." : undefined;
  } catch (error) {
    return `The data folder does not take writes (${describeError(error).replace(/,.*/s, "")}).`;
  } finally {
    await rm(probe, { force: true }).catch(() => {});
  }
}
