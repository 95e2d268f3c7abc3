import { join } from "node:path";
import { defineFeature } from "../../core/features/feature.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Access } from "../access/access.ts";
import { eventRoutes } from "./event-routes.ts";
import { Exporter } from "./exporter.ts";
import { mirrorRetention } from "./retention.ts";
import { mirrorRoutes } from "./routes.ts";
import { stepRoutes } from "./step-routes.ts";

export const mirrorFeature = defineFeature({
  name: "mirror",
  retention: mirrorRetention,
  open: (runtime, config: { server: { data_dir: string } }, { access }: { access: Access }) => ({
    routes(server) {
      mirrorRoutes(server, runtime);
      stepRoutes(server, runtime);
      eventRoutes(server, runtime, access.authenticate);
    },
    startGatewayJobs() {
      const { db, log, background } = runtime;
      const exporter = new Exporter(db, log, join(config.server.data_dir, "mirror"));
      background.add({ name: "mirror:export", everyMs: SECOND_MS / 2, run: () => exporter.export() });
      return async () => {
        await background.finish("mirror:export");
        await exporter.close();
      };
    },
  }),
});
