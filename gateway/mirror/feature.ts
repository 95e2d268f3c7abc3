import { join } from "node:path";
import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import { events } from "../../core/mirror/tables.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Access } from "../access/access.ts";
import { eventRoutes } from "./event-routes.ts";
import { Exporter } from "./exporter.ts";
import { mirrorRetention } from "./retention.ts";
import { mirrorRoutes } from "./routes.ts";
import { stepRoutes } from "./step-routes.ts";

const EXPORT_JOB = "mirror:export";

export const mirrorFeature = defineFeature({
  retention: mirrorRetention,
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
