import { once } from "node:events";
import { type FileHandle, mkdir } from "node:fs/promises";
import { sql } from "drizzle-orm";
import type { FastifyReply } from "fastify";
import { audit } from "../../core/audit/audit.ts";
import { dump } from "../../core/backup/dump.ts";
import { scratchFile } from "../../core/backup/file.ts";
import { inOneTransaction } from "../../core/backup/snapshot.ts";
import type { StorageConfig } from "../../core/backup/store.ts";
import { restores } from "../../core/backup/tables.ts";
import { leases } from "../../core/db/tables.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { answerIn, routesAbout, type Server } from "../../core/http/routes.ts";
import { whenClosed } from "../../core/http/sse.ts";
import { jobs } from "../../core/jobs/tables.ts";
import { retentionSchema } from "../../core/retention/config.ts";
import { noteSize } from "../../core/retention/growth.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import { sweepClock } from "../../core/retention/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { inShortTurns } from "./in-turns.ts";
import { storedIn, storedSchema } from "./stored.ts";
/** The database as a whole: its size, how long rows are kept, and backups. */
export const storageFeature = defineFeature({
  config: { retention: retentionSchema.prefault({}) },
  retention: {
    sweep: {
      // An old job with no session is one that no process can take, such as a call for a label that has gone.
      messages: [
        byAge("conversations", jobs.dueAt, sql`(ended_at is not null or session_id is null)`, isAtRest(jobs.sessionId)),
      ],
      size: [noteSize],
    },
    busySessions: sql`select session_id from jobs where ended_at is null`,
    kept: { presentState: [leases, restores, sweepClock] },
  },
  open: (runtime, config: StorageConfig) => ({ routes: (server) => storageRoutes(server, runtime, config) }),
});

import pLimit from "p-limit";

const { forAdmins } = routesAbout("Server");
const GZIP = "application/gzip";

function storageRoutes(server: Server, runtime: Runtime, config: StorageConfig): void {
  // Each takes room on the disk until its client has it all, or has gone.
  const oneAtATime = pLimit(1);

  async function sendBackup(reply: FastifyReply, file: FileHandle, closed: AbortSignal) {
    const takeSnapshot = runtime.mode === "embedded" ? inShortTurns : inOneTransaction;
    await dump(runtime, config, file, { takeSnapshot, signal: closed });
    const headers = { "content-length": (await file.stat()).size, "cache-control": "no-store" };
    reply
      .type(GZIP)
      .headers(headers)
      .send(file.createReadStream({ start: 0 }));
    if (!closed.aborted) await once(closed, "abort");
  }

  server.get(
    "/api/storage",
    forAdmins("Show the database's size and growth", { response: { 200: storedSchema } }),
    () => storedIn(runtime.db),
  );

  server.post(
    "/api/backup",
    forAdmins("Take a backup", {
      description: "The file that `dutyroom restore` reads. Requests are served one at a time.",
      response: answerIn(GZIP),
    }),
    async ({ actor }, reply) => {
      await transact(runtime, (tx) => audit(tx, { actor, action: "backup.requested", details: {} }));
      await mkdir(config.server.data_dir, { recursive: true, mode: 0o700 });
      const closed = whenClosed(reply);
      await oneAtATime(async () => {
        const file = await scratchFile(config.server.data_dir);
        await sendBackup(reply, file, closed).finally(() => file.close());
      }).catch((error) => {
        if (!closed.aborted) throw error;
      });
      return reply;
    },
  );
}
