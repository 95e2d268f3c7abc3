import type { StorageConfig } from "../../core/backup/store.ts";
import { restores } from "../../core/backup/tables.ts";
import { leases } from "../../core/db/tables.ts";
import { errandResults } from "../../core/errands/tables.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { jobs } from "../../core/jobs/tables.ts";
import { noteSize } from "../../core/retention/growth.ts";
import { sweepClock } from "../../core/retention/tables.ts";
import { storageRoutes } from "./routes.ts";
/** The database as a whole: its size, and backups of it. */
export const storageFeature = defineFeature({
  name: "storage",
  retention: {
    sweep: { size: [noteSize] },
    kept: { queues: [jobs, errandResults], presentState: [leases, restores, sweepClock] },
  },
  open: (runtime, config: StorageConfig) => ({ routes: (server) => storageRoutes(server, runtime, config) }),
});
