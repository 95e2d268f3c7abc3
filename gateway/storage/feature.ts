import { sql } from "drizzle-orm";
import type { StorageConfig } from "../../core/backup/store.ts";
import { restores } from "../../core/backup/tables.ts";
import { leases } from "../../core/db/tables.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { jobs } from "../../core/jobs/tables.ts";
import { retentionSchema } from "../../core/retention/config.ts";
import { noteSize } from "../../core/retention/growth.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import { sweepClock } from "../../core/retention/tables.ts";
import { storageRoutes } from "./routes.ts";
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
