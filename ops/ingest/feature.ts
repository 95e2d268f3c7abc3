import { defineFeature } from "../../core/features/feature.ts";
import { onceAlertsCanCome } from "../alerts/wake.ts";
import { reviewWhenDue } from "../incidents/review/review.ts";
import { askAroundSilences } from "./after-silence.ts";
import { handleDeliveries } from "./deliveries.ts";
import { followConfig } from "./follow-config.ts";
import type { IngestConfig } from "./hearing.ts";
import { replayRoutes } from "./routes.ts";

/** Turns stored alerts into incidents, and keeps those up to date. */
export const ingestFeature = defineFeature({
  name: "ingest",
  open: (runtime, config: IngestConfig) => ({
    routes: (server) => replayRoutes(server, runtime),
    jobs: onceAlertsCanCome(runtime, config, [
      followConfig(runtime, config),
      handleDeliveries(runtime, config),
      askAroundSilences(runtime, config),
      reviewWhenDue(runtime, config),
    ]),
  }),
});
