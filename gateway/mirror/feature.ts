import { join } from "node:path";
import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import { events } from "../../core/mirror/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Access } from "../access/access.ts";
import { eventRoutes } from "./event-routes.ts";
import { Exporter, pruneDayFiles } from "./exporter.ts";
import { mirrorRoutes } from "./routes.ts";
import { stepRoutes } from "./step-routes.ts";

/** The newest line stays, since the next is numbered after it. */
const isNotNewestEvent = sql`${events.seq} < (select max(seq) from events)`;

const EXPORT_JOB = "mirror:export";

export const mirrorFeature = defineFeature({
  retention: {
    sweep: { messages: [byAge("conversations", events.at, isNotNewestEvent, isAtRest(events.sessionId))] },
    filesInUse: sql`select event->'image'->>'fileId'
    from sessions home join sessions own on own.id = home.id or own.parent_id = home.id
    join events on session_id = own.id where home.incident is not null`,
    pruneFiles: ({ dataDir, before }) => pruneDayFiles(join(dataDir, "mirror"), before.mirror_files),
  },
  open: (runtime, config: { server: { data_dir: string } }, { access }: { access: Access }) => {
    const { db, log, background } = runtime;
    const exporter = new Exporter(db, log, join(config.server.data_dir, "mirror"));
    return {
      routes(server) {
        mirrorRoutes(server, runtime);
        stepRoutes(server, runtime);
        eventRoutes(server, runtime, access.authenticate);
      },
      jobs: [
        {
          name: EXPORT_JOB,
          role: "gateway",
          alsoForVisitor: true,
          follows: sql`select max(${events.seq}) from ${events}`,
          // For a gateway that shares the folder with one that has died.
          everyMs: 10 * SECOND_MS,
          run: () => exporter.export(),
        },
      ],
      stop: () => background.finish(EXPORT_JOB).then(() => exporter.close()),
    };
  },
});
